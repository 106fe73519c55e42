CREATE TABLE faktury (numer bigint PRIMARY KEY, najemca text NOT NULL, kwota text);
CREATE TABLE cenniki (numer bigint PRIMARY KEY, jezyk text NOT NULL, tresc text);

CREATE TABLE umowy (numer bigint PRIMARY KEY, oddzial text NOT NULL);
ALTER TABLE umowy ENABLE ROW LEVEL SECURITY;
CREATE POLICY wlasne ON umowy USING (oddzial = current_setting('app.org_id'::text));
CREATE TABLE aneksy (numer bigint PRIMARY KEY, oddzial text NOT NULL, tresc text);
