-- The server's role owns nothing, so every policy applies to it.
CREATE ROLE desk LOGIN NOSUPERUSER NOBYPASSRLS;

CREATE TABLE members (
    user_id      text NOT NULL,
    workspace_id text NOT NULL,
    PRIMARY KEY (user_id, workspace_id)
);
ALTER TABLE members ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_memberships ON members FOR SELECT USING (user_id = current_setting('app.user_id', true));
GRANT SELECT ON members TO desk;
