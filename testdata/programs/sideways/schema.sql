CREATE TABLE teams (id bigint PRIMARY KEY);
CREATE TABLE crates (id text PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, label text NOT NULL);
