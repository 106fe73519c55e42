CREATE SCHEMA vulnerable;
GRANT USAGE ON SCHEMA vulnerable TO desk;

CREATE TABLE vulnerable.cases (
    id            text PRIMARY KEY,
    workspace_id  text NOT NULL,
    title         text NOT NULL,
    status        text NOT NULL DEFAULT 'open',
    internal_note text NOT NULL DEFAULT ''
);
ALTER TABLE vulnerable.cases ENABLE ROW LEVEL SECURITY;
CREATE POLICY for_members ON vulnerable.cases
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)))
    WITH CHECK (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));
CREATE POLICY clients_that_read ON vulnerable.cases AS RESTRICTIVE FOR SELECT
    USING (current_setting('app.client_id', true) IN ('viewer', 'assistant'));
CREATE POLICY clients_that_create ON vulnerable.cases AS RESTRICTIVE FOR INSERT
    WITH CHECK (current_setting('app.client_id', true) = 'assistant');
CREATE POLICY clients_that_update ON vulnerable.cases AS RESTRICTIVE FOR UPDATE
    USING (current_setting('app.client_id', true) = 'assistant');
GRANT SELECT (id, workspace_id, title, status), INSERT (id, workspace_id, title), UPDATE (workspace_id, title)
    ON vulnerable.cases TO desk;

CREATE VIEW vulnerable.open_cases AS
    SELECT id, title FROM vulnerable.cases WHERE status <> 'closed';

CREATE TABLE vulnerable.invoices (id text PRIMARY KEY, workspace_id text NOT NULL, title text NOT NULL);
CREATE POLICY for_members ON vulnerable.invoices FOR SELECT
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));

CREATE TABLE vulnerable.contracts (id text PRIMARY KEY, workspace_id text NOT NULL, title text NOT NULL);
ALTER TABLE vulnerable.contracts ENABLE ROW LEVEL SECURITY;
CREATE POLICY for_members ON vulnerable.contracts FOR SELECT
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));
CREATE POLICY only_the_viewer ON vulnerable.contracts FOR SELECT
    USING (current_setting('app.client_id', true) = 'viewer');

CREATE TABLE vulnerable.articles (id text PRIMARY KEY, workspace_id text NOT NULL, title text NOT NULL, published boolean NOT NULL);
ALTER TABLE vulnerable.articles ENABLE ROW LEVEL SECURITY;
CREATE POLICY for_members ON vulnerable.articles FOR SELECT
    USING (workspace_id IN (SELECT workspace_id FROM members WHERE user_id = current_setting('app.user_id', true)));
CREATE POLICY for_everyone ON vulnerable.articles FOR SELECT USING (published);

GRANT SELECT ON vulnerable.open_cases, vulnerable.invoices, vulnerable.contracts, vulnerable.articles TO desk;
