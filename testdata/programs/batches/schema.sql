CREATE TABLE teams (id text PRIMARY KEY);
CREATE TABLE boards (id text PRIMARY KEY, team_id text NOT NULL REFERENCES teams, title text NOT NULL, expires_at timestamptz);
CREATE TABLE pins (id text PRIMARY KEY, board_id text NOT NULL REFERENCES boards, url text NOT NULL);
