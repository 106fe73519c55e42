CREATE TABLE orgs (id text PRIMARY KEY, name text);
CREATE TABLE users (id text PRIMARY KEY, org_id text NOT NULL REFERENCES orgs, email text, password text, prefs jsonb);
CREATE TABLE login_config (org_id text REFERENCES orgs, issuer text, api_key text);
CREATE TABLE grants (id text PRIMARY KEY, org_id text NOT NULL REFERENCES orgs, status text);
CREATE TABLE recipes (id text PRIMARY KEY, org_id text NOT NULL REFERENCES orgs, title text);
CREATE TABLE kv (name text, body text);
