tables:
  patients: {private: [triage_remark]}
audit_tables: [call_journal]
