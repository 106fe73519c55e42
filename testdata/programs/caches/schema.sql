CREATE TABLE orgs (id bigint PRIMARY KEY, slug text NOT NULL UNIQUE);
CREATE TABLE org_members (org_id bigint NOT NULL REFERENCES orgs, user_id bigint NOT NULL, role text NOT NULL, PRIMARY KEY (org_id, user_id));
CREATE TABLE recipes (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, name text NOT NULL, method text NOT NULL);
CREATE TABLE bookmarks (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, user_id bigint NOT NULL, url text NOT NULL);
CREATE TABLE units (name text PRIMARY KEY, grams int NOT NULL);
