CREATE TABLE kayttajat (nro bigint PRIMARY KEY, nimi text, avain text NOT NULL UNIQUE);
CREATE TABLE tilaukset (nro bigint PRIMARY KEY, kauppa text NOT NULL, tila text);
