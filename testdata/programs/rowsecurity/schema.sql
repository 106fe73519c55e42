CREATE ROLE ledger_web;
CREATE ROLE ledger_books BYPASSRLS;

CREATE TABLE entries (id bigint PRIMARY KEY, company_id bigint NOT NULL, cents bigint NOT NULL);
ALTER TABLE entries ENABLE ROW LEVEL SECURITY;
CREATE POLICY same_company ON entries USING (company_id = current_setting('ledger.company')::bigint);

CREATE TABLE receipts (id bigint PRIMARY KEY, company_id bigint NOT NULL, cents bigint NOT NULL);
CREATE POLICY same_company ON receipts USING (company_id = current_setting('ledger.company')::bigint); -- want "rls-not-enabled: .*receipts has policies"

CREATE TABLE budgets (id bigint PRIMARY KEY, company_id bigint NOT NULL, cents bigint NOT NULL);
ALTER TABLE budgets ENABLE ROW LEVEL SECURITY;
CREATE POLICY same_company ON budgets USING (company_id = current_setting('ledger.company')::bigint);
CREATE POLICY large ON budgets FOR SELECT USING (cents > 1000); -- want "rls-weak-policy: .*policy large on budgets"

CREATE VIEW totals AS SELECT company_id, sum(cents) AS cents FROM entries GROUP BY 1; -- want "rls-bypass: .*view totals"

-- tenantvet:ignore rls-bypass -- only the nightly export can connect to this
CREATE VIEW export AS SELECT * FROM entries;
