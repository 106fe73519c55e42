CREATE TABLE teams (id bigint PRIMARY KEY);
CREATE TABLE shelves (id bigint PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, name text NOT NULL, stock int);
CREATE TABLE crates (id bigint PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, shelf_id bigint REFERENCES shelves, label text);
CREATE TABLE changes (id bigint PRIMARY KEY, team_id bigint NOT NULL REFERENCES teams, note text);

CREATE FUNCTION clear_namesakes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM crates WHERE label = OLD.name;
  RETURN OLD;
END $$;
CREATE TRIGGER clear AFTER DELETE ON shelves FOR EACH ROW EXECUTE FUNCTION clear_namesakes();

CREATE FUNCTION relabel() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE crates SET label = NEW.name WHERE label = OLD.name AND team_id = NEW.team_id;
  INSERT INTO changes (team_id, note) VALUES (NEW.team_id, 'renamed');
  RETURN NEW;
END $$;
CREATE TRIGGER relabel AFTER UPDATE ON shelves FOR EACH ROW EXECUTE FUNCTION relabel();
