CREATE TABLE butiker (nr integer PRIMARY KEY);
CREATE TABLE personal (nr integer PRIMARY KEY, butik integer NOT NULL REFERENCES butiker, drift integer NOT NULL, nyckel text NOT NULL UNIQUE);
CREATE TABLE kvitton (nr integer PRIMARY KEY, butik integer NOT NULL REFERENCES butiker, summa text);
