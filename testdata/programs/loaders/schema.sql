CREATE TABLE orgs (id bigint PRIMARY KEY);
CREATE TABLE sessions (token text PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs);
CREATE TABLE recipes (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, method text NOT NULL);
