CREATE TABLE teams (id bigint PRIMARY KEY, slug text NOT NULL UNIQUE);
CREATE TABLE people (id bigint PRIMARY KEY, email text NOT NULL UNIQUE);
CREATE TABLE logins (token_hash text PRIMARY KEY, user_id bigint NOT NULL, team_id bigint NOT NULL);
CREATE TABLE team_members (team_id bigint NOT NULL, user_id bigint NOT NULL, PRIMARY KEY (team_id, user_id));
CREATE TABLE boards (id bigint PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, title text NOT NULL);
CREATE TABLE pins (id bigint PRIMARY KEY, board_id bigint NOT NULL REFERENCES boards, url text NOT NULL);
