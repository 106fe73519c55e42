CREATE TABLE patients (
    id BIGINT PRIMARY KEY, org_id BIGINT NOT NULL, name TEXT NOT NULL, visits INT NOT NULL, triage_remark TEXT NOT NULL
);
CREATE TABLE org_members (org_id BIGINT NOT NULL, user_id BIGINT NOT NULL, PRIMARY KEY (org_id, user_id));
CREATE TABLE call_journal (id BIGINT PRIMARY KEY, org_id BIGINT NOT NULL, tool TEXT NOT NULL);
CREATE TABLE usage_meters (org_id BIGINT PRIMARY KEY, calls INT NOT NULL);
CREATE TABLE api_keys (id BIGINT PRIMARY KEY, org_id BIGINT NOT NULL, user_id BIGINT NOT NULL, token_hash TEXT NOT NULL UNIQUE, scopes TEXT NOT NULL, used_at TIMESTAMP);
