CREATE TABLE users (id bigint PRIMARY KEY, role text NOT NULL, level int NOT NULL, access_token text UNIQUE);
CREATE TABLE orgs (id bigint PRIMARY KEY, name text NOT NULL);
CREATE TABLE org_members (org_id bigint REFERENCES orgs, user_id bigint REFERENCES users, role text NOT NULL, PRIMARY KEY (org_id, user_id));
CREATE TABLE reports (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, body text NOT NULL);
CREATE TABLE user_resets (reset_id uuid PRIMARY KEY, user_id bigint NOT NULL REFERENCES users);
