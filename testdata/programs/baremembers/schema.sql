CREATE TABLE leden (koor text NOT NULL, zanger text NOT NULL, PRIMARY KEY (koor, zanger));
CREATE TABLE concerten (nr bigint PRIMARY KEY, koor text NOT NULL, zaal text);
CREATE TABLE stukken (nr bigint PRIMARY KEY, concert bigint NOT NULL REFERENCES concerten, naam text);
CREATE TABLE volgers (rubriek text NOT NULL, zanger text NOT NULL, PRIMARY KEY (rubriek, zanger));
CREATE TABLE berichten (nr bigint PRIMARY KEY, rubriek text NOT NULL, tekst text);
CREATE TABLE duimen (lied text NOT NULL, zanger text NOT NULL, PRIMARY KEY (lied, zanger));
CREATE TABLE coupletten (nr bigint PRIMARY KEY, lied text NOT NULL, tekst text);
CREATE TABLE notities (nr bigint PRIMARY KEY, zanger text NOT NULL, tekst text);
