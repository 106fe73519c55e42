CREATE TABLE teams (id bigint PRIMARY KEY);
CREATE TABLE logins (token_hash text PRIMARY KEY, user_id bigint NOT NULL, team_id bigint NOT NULL);
CREATE TABLE kites (id text PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, name text NOT NULL, password text);
