CREATE TABLE socios (clave text PRIMARY KEY, apodo text);
CREATE TABLE huertos (clave bigint PRIMARY KEY, rotulo text);
CREATE TABLE llaves (huerto bigint NOT NULL REFERENCES huertos, socio text NOT NULL REFERENCES socios, PRIMARY KEY (huerto, socio));
CREATE TABLE cosechas (clave bigint PRIMARY KEY, huerto bigint NOT NULL REFERENCES huertos, fruto text);
CREATE TABLE cuotas (clave bigint PRIMARY KEY, pagador text NOT NULL REFERENCES socios, importe text);
CREATE TABLE semillas (clave bigint PRIMARY KEY, especie text);
