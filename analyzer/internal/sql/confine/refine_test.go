package confine

import (
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

func firstFilter(v *Verdict) string { return show(v.Refs[0].Filter) }

func storeFilters(v *Verdict) (text string) {
	for _, s := range v.Refs[0].Stores {
		if s.Filter != nil {
			text += show(s.Filter) + ";"
		}
	}
	return text
}

func TestAnOwnerThatConfinesIsSet(t *testing.T) {
	checkVerdicts(t, firstFilter, `
any(owner(org_id=0) open) | SELECT * FROM docs WHERE org_id = $1 OR $1 IS NOT NULL AND n = 1
any(owner(org_id=0) open) | SELECT * FROM docs WHERE org_id = $1 OR $1 > 0
any(owner(org_id=0) set(0)) | SELECT * FROM docs WHERE org_id = $1 OR $1 = 7
any(owner(org_id=0) set(1)) | SELECT * FROM docs WHERE org_id = $1 OR $2 IS NOT NULL`)
}

func TestAnOwnerWithADefault(t *testing.T) {
	checkGrades(t, office(t), `
docs+ | SELECT * FROM docs WHERE COALESCE(org_id, 7) = $1
docsp | SELECT * FROM docs WHERE COALESCE(org_id, $1) = $1`)
	checkVerdicts(t, firstFilter, `owner(org_id=0) | SELECT * FROM docs WHERE $1 = COALESCE(org_id, '0')`)
}

func TestSearchesInsideAColumn(t *testing.T) {
	checkVerdicts(t, firstFilter, `
all(key(id=0) tested(1)) | SELECT * FROM files WHERE id = $1 AND tags @> jsonb_build_array($2::bigint)
any(owner(org_id=0) tested(1)) | SELECT * FROM files WHERE org_id = $1 OR tags -> 'readers' ? $2
tested(0) | SELECT * FROM files WHERE tags ->> 'owner' = $1
tested(0) | SELECT * FROM files WHERE $1 = ANY(tags)
tested(0) | SELECT * FROM files WHERE tags @> ARRAY[$1]
tested(0) | SELECT * FROM files WHERE JSON_CONTAINS(tags, JSON_QUOTE($1))
open | SELECT * FROM files WHERE NOT tags @> $1
open | SELECT * FROM files WHERE tags @> $1 OR tags IS NULL
open | SELECT * FROM files WHERE tags @> '[1]'`)
}

func TestAStoreKeepsTheFlagsThatChooseIt(t *testing.T) {
	checkVerdicts(t, storeFilters, `
all(parent(folder_id=1) set(0)); | UPDATE docs SET folder_id = CASE WHEN $1 THEN $2 ELSE folder_id END
all(parent(folder_id=1) zero(0)); | UPDATE docs SET folder_id = CASE WHEN $1 THEN folder_id ELSE $2 END
parent(folder_id=0); | UPDATE docs SET folder_id = CASE WHEN $1 IS NULL THEN folder_id ELSE $1 END`)
}

func TestATriggerMayRefuseAReference(t *testing.T) {
	const (
		function = "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
		trigger  = " RETURN NEW; END $$; CREATE TRIGGER t BEFORE INSERT OR UPDATE OF n ON public.tools FOR EACH ROW EXECUTE FUNCTION f();"
		refusal  = "IF NEW.shed_id > 9 THEN RAISE 'no'; END IF;"
	)
	for _, test := range []struct {
		dialect syntax.Dialect
		ddl     string
		guarded bool
	}{
		{syntax.Postgres, function + refusal + trigger, true},
		{syntax.Postgres, postgresHelpers + function + "PERFORM must_own(1, NEW.shed_id);" + trigger, true},
		{syntax.Postgres, function + refusal + trigger + "DROP TRIGGER IF EXISTS t ON tools", false},
		{syntax.Postgres, function + "IF NEW.n > 9 THEN RAISE 'no'; END IF;" + trigger, false},
		{syntax.Postgres, function + "RAISE NOTICE '%', NEW.shed_id;" + trigger, false},
		{syntax.SQLite, "CREATE TRIGGER t BEFORE INSERT ON tools WHEN NEW.shed_id > 9 BEGIN SELECT RAISE(ABORT, 'no'); END", true},
		{syntax.SQLite, "CREATE TRIGGER t BEFORE DELETE ON tools WHEN NEW.shed_id > 9 BEGIN SELECT RAISE(ABORT, 'no'); END", false},
		{syntax.MySQL, "DELIMITER //\nCREATE TRIGGER t BEFORE INSERT ON `tools` FOR EACH ROW IF NEW.shed_id > 9 THEN SIGNAL SQLSTATE '45000'; END IF//", true},
	} {
		s, err := ownership.Infer(schematest.CatalogIn(t, test.dialect, shedDDL+test.ddl), nil, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		want := map[bool]string{true: "t"}[test.guarded]
		if got := Judge(parse(t, "INSERT INTO tools (shed_id) VALUES ($1)"), s).Refs[0].Stores[0].Trigger; got != want {
			t.Errorf("%s\n got %q, want %q", test.ddl, got, want)
		}
	}
}

func TestJoinsOnACompositeKey(t *testing.T) {
	checkGrades(t, schematest.Infer(t, `
		CREATE TABLE hotels (code text PRIMARY KEY, org_id bigint NOT NULL);
		CREATE TABLE rooms (hotel text REFERENCES hotels, number int, PRIMARY KEY (hotel, number));
		CREATE TABLE stays (id bigint PRIMARY KEY, hotel text NOT NULL REFERENCES hotels, room int NOT NULL, FOREIGN KEY (hotel, room) REFERENCES rooms)`, nil), `
rooms+ stays+ | SELECT s.* FROM rooms r JOIN stays s ON (s.hotel, s.room) = (r.hotel, r.number) WHERE r.hotel = $1
rooms+ stays- | SELECT s.* FROM rooms r JOIN stays s ON s.room = r.number WHERE r.hotel = $1
rooms+ stays+ | SELECT r.* FROM rooms r JOIN stays s ON s.hotel = r.hotel AND s.room = r.number WHERE s.id = $1
rooms- stays+ | SELECT r.* FROM rooms r JOIN stays s ON s.room = r.number WHERE s.id = $1`)
}
