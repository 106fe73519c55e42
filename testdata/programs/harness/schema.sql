CREATE TABLE teams (id bigint PRIMARY KEY);
CREATE TABLE kites (id text PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, name text NOT NULL);
