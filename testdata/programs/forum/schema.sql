CREATE TABLE posts (id bigint PRIMARY KEY, user_id bigint NOT NULL, body text NOT NULL);
CREATE TABLE post_tags (post_id bigint NOT NULL REFERENCES posts, tag text NOT NULL);
CREATE TABLE drafts (id bigint PRIMARY KEY, user_id bigint NOT NULL, post_id bigint REFERENCES posts, body text NOT NULL);
