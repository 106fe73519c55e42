CREATE TABLE companies (id bigint PRIMARY KEY);
CREATE TABLE vans (id bigint PRIMARY KEY, company_id bigint NOT NULL REFERENCES companies, plate text NOT NULL);
CREATE TABLE trips (id bigserial PRIMARY KEY, van_id bigint NOT NULL REFERENCES vans, km integer NOT NULL);

CREATE FUNCTION van(wanted bigint) RETURNS SETOF vans LANGUAGE sql AS 'SELECT * FROM vans WHERE id = wanted';

CREATE FUNCTION require_van(company bigint, wanted bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM 1 FROM vans WHERE id = wanted AND company_id = company;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'no such van';
    END IF;
END $$;

CREATE FUNCTION has_van(company bigint, wanted bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT 1 FROM vans WHERE id = wanted AND company_id = company);
END $$;

CREATE PROCEDURE sell_van(wanted bigint) LANGUAGE sql AS 'DELETE FROM vans WHERE id = wanted';

CREATE PROCEDURE log_trip(company bigint, van bigint) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_van(company, van);
    INSERT INTO trips (van_id, km) VALUES (van, 0);
END $$;

CREATE PROCEDURE repaint(company bigint, wanted bigint) LANGUAGE sql
    AS 'UPDATE vans SET plate = upper(plate) WHERE id = wanted AND company_id = company';

CREATE PROCEDURE purge(kind text, wanted bigint) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('DELETE FROM %I WHERE id = $1', kind) USING wanted;
END $$;
