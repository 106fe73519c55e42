CREATE TABLE teams (id text PRIMARY KEY);
CREATE TABLE recipes (id text PRIMARY KEY, team_id text NOT NULL REFERENCES teams, title text);
