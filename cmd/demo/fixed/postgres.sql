CREATE SCHEMA fixed;
GRANT USAGE ON SCHEMA fixed TO desk;

CREATE TABLE fixed.cases (
    id            text PRIMARY KEY,
    workspace_id  text NOT NULL,
    title         text NOT NULL,
    status        text NOT NULL DEFAULT 'open',
    internal_note text NOT NULL DEFAULT ''
);
ALTER TABLE fixed.cases ENABLE ROW LEVEL SECURITY;
CREATE POLICY for_members ON fixed.cases
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)))
    WITH CHECK (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));
CREATE POLICY clients_that_read ON fixed.cases AS RESTRICTIVE FOR SELECT
    USING (current_setting('app.client_id', true) IN ('viewer', 'assistant'));
CREATE POLICY clients_that_create ON fixed.cases AS RESTRICTIVE FOR INSERT
    WITH CHECK (current_setting('app.client_id', true) = 'assistant');
CREATE POLICY clients_that_update ON fixed.cases AS RESTRICTIVE FOR UPDATE
    USING (current_setting('app.client_id', true) = 'assistant');
GRANT SELECT (id, workspace_id, title, status), INSERT (id, workspace_id, title), UPDATE (workspace_id, title)
    ON fixed.cases TO desk;

CREATE VIEW fixed.open_cases WITH (security_invoker = true) AS
    SELECT id, title FROM fixed.cases WHERE status <> 'closed';

CREATE TABLE fixed.invoices (id text PRIMARY KEY, workspace_id text NOT NULL, title text NOT NULL);
ALTER TABLE fixed.invoices ENABLE ROW LEVEL SECURITY;
CREATE POLICY for_members ON fixed.invoices FOR SELECT
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));

CREATE TABLE fixed.contracts (id text PRIMARY KEY, workspace_id text NOT NULL, title text NOT NULL);
ALTER TABLE fixed.contracts ENABLE ROW LEVEL SECURITY;
CREATE POLICY for_members ON fixed.contracts FOR SELECT
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));
CREATE POLICY only_the_viewer ON fixed.contracts AS RESTRICTIVE FOR SELECT
    USING (current_setting('app.client_id', true) = 'viewer');

CREATE TABLE fixed.articles (id text PRIMARY KEY, workspace_id text NOT NULL, title text NOT NULL, published boolean NOT NULL);
ALTER TABLE fixed.articles ENABLE ROW LEVEL SECURITY;
CREATE POLICY for_members ON fixed.articles FOR SELECT
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));
CREATE POLICY for_everyone ON fixed.articles FOR SELECT USING (published);

GRANT SELECT ON fixed.open_cases, fixed.invoices, fixed.contracts, fixed.articles TO desk;
