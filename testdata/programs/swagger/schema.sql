CREATE TABLE teams (id bigint PRIMARY KEY);
CREATE TABLE logins (token_hash text PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams);
CREATE TABLE kites (id text PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, name text NOT NULL);
