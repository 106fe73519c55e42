CREATE ROLE app LOGIN;
CREATE ROLE gateway LOGIN NOINHERIT;
CREATE ROLE migrator;
CREATE ROLE backup BYPASSRLS;
CREATE ROLE cron BYPASSRLS;
CREATE ROLE maintenance BYPASSRLS ROLE app;
CREATE ROLE worker IN ROLE backup;
GRANT migrator, worker TO app;
GRANT cron TO gateway;
GRANT cron TO app WITH INHERIT FALSE;
REVOKE maintenance FROM app;

CREATE TABLE notes (id bigint PRIMARY KEY, tenant_id bigint NOT NULL); -- want "undecided.*role migrator"
ALTER TABLE notes OWNER TO migrator;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON notes USING (tenant_id = current_setting('app.tenant')::bigint);

CREATE TABLE files (id bigint PRIMARY KEY, tenant_id bigint NOT NULL);
ALTER TABLE files OWNER TO migrator;
ALTER TABLE files ENABLE ROW LEVEL SECURITY;
ALTER TABLE files FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON files USING (tenant_id = current_setting('app.tenant')::bigint);
CREATE POLICY copies ON files TO backup USING (true); -- want "undecided.*role backup"
CREATE POLICY sweeps ON files TO cron USING (true);
CREATE POLICY repairs ON files TO maintenance USING (true);

CREATE VIEW all_files AS SELECT * FROM files; -- want "undecided.*role worker"
GRANT SELECT ON all_files TO worker;
CREATE VIEW old_files AS SELECT * FROM files;
GRANT SELECT ON old_files TO cron;
