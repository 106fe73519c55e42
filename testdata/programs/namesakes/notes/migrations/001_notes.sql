CREATE TABLE documents (id bigint PRIMARY KEY, tenant_id bigint NOT NULL, title text);
ALTER TABLE documents ENABLE ROW LEVEL SECURITY;
ALTER TABLE documents FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON documents USING (tenant_id = current_setting('app.tenant')::bigint);
CREATE TABLE tags (id bigint PRIMARY KEY, tenant_id bigint NOT NULL, name text);
