package triggers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/triggers"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

const tables = `
CREATE TABLE orgs (id bigint PRIMARY KEY);
CREATE TABLE folders (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs (id), name text, size int);
CREATE TABLE docs (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs (id), folder_id bigint REFERENCES folders (id), name text, n bigint);
CREATE TABLE pages (id bigint PRIMARY KEY, doc_id bigint NOT NULL REFERENCES docs (id), body text);
CREATE TABLE counters (name text, n int);
`

// forms has, for each dialect, a trigger on docs with a gap for its statements.
var forms = map[syntax.Dialect]string{
	"postgres": `CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE found_org bigint; BEGIN %s; RETURN NEW; END $$;
		CREATE TRIGGER t AFTER UPDATE ON docs FOR EACH ROW EXECUTE FUNCTION f();`,
	"sqlite": "CREATE TRIGGER t AFTER UPDATE ON docs FOR EACH ROW WHEN NEW.n > 0 BEGIN %s; END;",
	"mysql":  "CREATE TRIGGER t AFTER UPDATE ON docs FOR EACH ROW BEGIN %s; END;",
}

// check takes lines of a verdict and a trigger's statements.
func check(t *testing.T, dialect syntax.Dialect, more, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		want, body, _ := strings.Cut(strings.TrimSpace(line), " | ")
		s, err := ownership.Infer(schematest.CatalogIn(t, dialect, tables+fmt.Sprintf(forms[dialect], body)+more), nil, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		docs := s.Table("docs")
		if got := triggers.Strays(s, docs, docs.Definition.Triggers[0]); got != (want == "strays") {
			t.Errorf("%s: %s: strays = %t", dialect, body, got)
		}
	}
}

func TestEveryDialect(t *testing.T) {
	for dialect := range forms {
		check(t, dialect, "", `
sound | UPDATE folders SET size = size + 1 WHERE id = NEW.folder_id
sound | DELETE FROM pages WHERE doc_id = OLD.id
sound | UPDATE folders SET size = 0 WHERE name = NEW.name AND org_id = NEW.org_id
sound | INSERT INTO pages (doc_id, body) VALUES (NEW.id, NEW.name)
sound | INSERT INTO pages (doc_id) SELECT id FROM docs WHERE folder_id = NEW.folder_id
sound | UPDATE counters SET n = n + 1
strays | UPDATE folders SET size = 0 WHERE name = NEW.name
strays | UPDATE folders SET size = 0 WHERE id = NEW.n
strays | DELETE FROM pages WHERE doc_id = OLD.id; DELETE FROM pages
strays | INSERT INTO pages (doc_id) VALUES (NEW.n)
strays | INSERT INTO pages (doc_id) SELECT id FROM docs WHERE name = NEW.name`)
	}
}

func TestRoutines(t *testing.T) {
	check(t, "postgres", `
CREATE FUNCTION empty(folder bigint) RETURNS void LANGUAGE sql AS $$ DELETE FROM docs WHERE folder_id = folder $$;
CREATE FUNCTION g() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN DELETE FROM pages; RETURN NULL; END $$;
CREATE TRIGGER chained AFTER INSERT ON counters EXECUTE FUNCTION g();`, `
sound | NEW.name := lower(NEW.name)
sound | IF NEW.n < 0 THEN RAISE EXCEPTION 'negative'; END IF
sound | PERFORM empty(OLD.folder_id)
sound | SELECT org_id INTO found_org FROM folders WHERE id = NEW.folder_id; UPDATE folders SET size = 0 WHERE org_id = found_org
sound | UPDATE docs SET n = 0 WHERE id = NEW.id
strays | PERFORM empty(NEW.n)
strays | INSERT INTO counters (name) VALUES (NEW.name)
strays | EXECUTE 'DELETE FROM ' || NEW.name`)
}
