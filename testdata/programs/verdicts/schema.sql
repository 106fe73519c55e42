CREATE TABLE orgs (id bigserial PRIMARY KEY, domain text NOT NULL UNIQUE);
CREATE TABLE users (id bigserial PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, email text NOT NULL, roams boolean NOT NULL, UNIQUE (org_id, email));
CREATE TABLE sessions (id bigserial PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, token text NOT NULL UNIQUE, seen_at timestamptz);
CREATE TABLE shelves (id bigserial PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs);
CREATE TABLE jars (
  id bigserial PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, shelf_id bigint NOT NULL REFERENCES shelves,
  label text, on_show boolean NOT NULL, claim_check text UNIQUE, tag text UNIQUE, keepers jsonb
);
CREATE TABLE vouchers (id bigserial PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, token text NOT NULL UNIQUE, email text, label text);
