CREATE TABLE orgs (id bigint PRIMARY KEY);
CREATE TABLE sessions (token_hash text PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs);
CREATE TABLE docs (id text PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, title text);
CREATE TABLE notes (id text PRIMARY KEY, doc_id text NOT NULL REFERENCES docs, body text);
