package replay

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

func TestFaultsAreReproducedAndTheirControlsHold(t *testing.T) {
	s := schematest.Infer(t, ddl, nil)
	for _, c := range faults {
		f := c.finding(t, s)
		proof := Finding(f, s)
		if proof.Outcome != Reproduced || proof.Control == nil || !proof.Control.Stops || !proof.Control.Works {
			t.Errorf("%s\n%s", c.sql, proof.Text())
		}
		if (len(proof.Rows) == 0) != (c.Kind == finding.Misses) {
			t.Errorf("%s shows the rows %v", c.sql, proof.Rows)
		}
		if again := Finding(f, s); !reflect.DeepEqual(proof, again) {
			t.Errorf("two runs differ:\n%s\n%s", proof.Text(), again.Text())
		}
	}
}

func TestFalseClaimsAreNotReproduced(t *testing.T) {
	s := schematest.Infer(t, ddl, nil)
	for _, c := range falseClaims {
		if proof := Finding(c.finding(t, s), s); proof.Outcome != NotReproduced {
			t.Errorf("%s\n%s", c.sql, proof.Text())
		}
	}
}

func TestUnsupportedSaysWhy(t *testing.T) {
	s := schematest.Infer(t, ddl+"; CREATE PROCEDURE shred(k bigint) LANGUAGE sql AS 'DELETE FROM cards WHERE id = k'", nil)
	for reason, c := range map[string]claimed{
		"stored routine shred":       keyed("cards", "CALL shred($1)"),
		"stored routine may_edit":    keyed("cards", "DELETE FROM cards WHERE id = $1 AND may_edit(title)"),
		"depends on allowed()":       keyed("cards", "DELETE FROM cards WHERE id = $1 AND allowed($1, $2)"),
		"depends on hashtext()":      keyed("cards", "DELETE FROM cards WHERE id = $1 AND hashtext(org_id) = $2"),
		"depends on permits()":       keyed("cards", "WITH gate AS (SELECT permits($1) AS ok) DELETE FROM cards WHERE id = $1 AND (SELECT ok FROM gate)"),
		"builds at run time":         keyed("cards", "DELETE FROM cards WHERE id = $1 AND "+syntax.Hole),
		"no rows were found":         keyed("cards", "DELETE FROM cards WHERE id = $1 AND state = 'open' AND state = 'lost'"),
		"CHECK constraint failed":    keyed("cards", "UPDATE cards SET weight = 0 WHERE id = $1"),
		"like generate_series()":     reaches("cards", "SELECT id FROM cards, generate_series(1, 3)"),
		"too large":                  keyed("cards", "UPDATE cards SET weight = "+strings.Repeat("greatest(1, ", 30)+"2"+strings.Repeat(")", 30)+" WHERE id = $1"),
		"too intricate":              keyed("cards", "DELETE FROM cards WHERE id = $1 AND weight NOT IN (1"+strings.Repeat(", 2", 5000)+")"),
		"row security of guarded":    keyed("guarded", "DELETE FROM guarded WHERE id = $1"),
		"since SQLite has none":      reaches("cards", "SELECT c.title FROM cards c JOIN guarded g ON g.org_id = c.org_id WHERE c.id = $1"),
		"trigger keep on locks":      keyed("locks", "DELETE FROM locks WHERE id = $1"),
		"CHECK constraint of links":  stores("links", "card_id", 1, "INSERT INTO links (org_id, card_id) VALUES ($1, $2)", 0),
		"calls the stored routine":   reaches("cards", "SELECT may_edit(title), title FROM cards WHERE id = $1"),
		"depends on the operator @>": keyed("cards", "DELETE FROM cards WHERE id = $1 AND meta @> jsonb_build_object('editor', $2::text)"),
		"depends on the operator ~":  keyed("cards", "DELETE FROM cards WHERE id = $1 AND title ~ $2"),
		"depends on crypt()":         reaches("cards", "SELECT CASE WHEN title = crypt($2, title) THEN meta END FROM cards WHERE id = $1"),
		"depends on visible()":       keyed("cards", "sqlite:DELETE FROM cards WHERE id = ? AND visible(meta)"),
		"limit on memory":            reaches("cards", "sqlite:SELECT zeroblob(2000000) FROM cards"),
	} {
		if proof := Finding(c.finding(t, s), s); proof.Outcome != Unsupported || !strings.Contains(proof.Reason, reason) || proof.Script != "" {
			t.Errorf("want unsupported for %q, got\n%s", reason, proof.Text())
		}
	}
}

func TestOnlyATimeStampIsPassedOver(t *testing.T) {
	const table = "CREATE TABLE docs (id integer PRIMARY KEY, tenant_id integer NOT NULL, title text, updated_at text);"
	for trigger, want := range map[string]Outcome{
		"AFTER UPDATE ON docs BEGIN UPDATE docs SET updated_at = CURRENT_TIMESTAMP WHERE id = NEW.id; END": Reproduced,
		"BEFORE UPDATE ON docs FOR EACH ROW SET NEW.updated_at = NOW()":                                    Reproduced,
		"AFTER UPDATE ON docs BEGIN UPDATE docs SET title = OLD.title WHERE id = NEW.id; END":              Unsupported,
		"BEFORE UPDATE ON docs BEGIN SELECT RAISE(IGNORE); END":                                            Unsupported,
		"BEFORE INSERT ON docs BEGIN SELECT RAISE(IGNORE); END":                                            Reproduced,
	} {
		s := schematest.Infer(t, table+"CREATE TRIGGER watch "+trigger+";", nil)
		if proof := Finding(keyed("docs", "sqlite:UPDATE docs SET title = ? WHERE id = ?").finding(t, s), s); proof.Outcome != want || len(s.Table("docs").Definition.Triggers) != 1 {
			t.Errorf("%s\n%s", trigger, proof.Text())
		}
	}
}

func TestEndlessStatementIsStopped(t *testing.T) {
	s := schematest.Infer(t, ddl, nil)
	c := reaches("cards", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n, cards")
	if proof := within(50*time.Millisecond, c.finding(t, s), s); proof.Outcome != Unsupported || !strings.Contains(proof.Reason, "the sandbox's limit") {
		t.Error(proof.Text())
	}
}

func TestFindingWithNoClaimPointsToTheDemo(t *testing.T) {
	if proof := Finding(finding.Finding{Rule: "shared-cache-key"}, nil); proof.Outcome != Unsupported || proof.Demo != "go run ./cmd/demo shared-cache-key" {
		t.Error(proof.Text())
	}
}

func TestEachDepartureIsNoted(t *testing.T) {
	s := schematest.Infer(t, ddl, nil)
	for _, c := range []struct {
		claimed
		dialect string
		notes   []string
	}{
		{keyed("cards", "sqlite:DELETE FROM cards WHERE id = ?"), "", nil},
		{keyed("cards", "UPDATE cards SET title = initcap($2) WHERE id = $1 AND date_trunc('day', due_at) = $3"), "postgres", []string{
			"a condition with date_trunc() is taken to hold; it names no key or owner", "initcap() is replaced by a stand-in value",
		}},
		{keyed("hooks", "mysql:DELETE FROM hooks WHERE id = ?"), "mysql", []string{"a CHECK constraint of hooks is left out"}},
	} {
		if proof := Finding(c.finding(t, s), s); proof.TranslatedFrom != c.dialect || !slices.Equal(proof.Notes, c.notes) {
			t.Errorf("%s\n%s", c.sql, proof.Text())
		}
	}
}

func TestTextShowsTheRowAndTheControl(t *testing.T) {
	s := schematest.Infer(t, ddl, nil)
	const want = `  reproduced: tenant 1 updated tenant 2's row of cards
  ran:     | UPDATE cards SET title = 'new-title' WHERE id = 102
           translated from PostgreSQL
  rows:    updated cards: id=102, org_id=2, title='new-title' (was 'title')
  control: with a test of org_id added, the attempt on tenant 2 fails and tenant 1's own call works
           | UPDATE cards SET title = 'new-title' WHERE id = 102 AND org_id = 1
`
	if got := Finding(keyed("cards", "UPDATE cards SET title = $1 WHERE id = $2").finding(t, s), s).Text(); got != want {
		t.Error(got)
	}
}

func TestTablesAreInferredWithoutDDL(t *testing.T) {
	const sql = "UPDATE tickets SET subject = $1 WHERE id = $2 AND closed_at IS NULL"
	for control, text := range map[bool]string{true: sql + "; SELECT id FROM tickets WHERE tenant_id = $1", false: sql} {
		seen, err := syntax.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		s, err := ownership.Infer(schematest.Catalog(t, ""), nil, seen, nil)
		if err != nil {
			t.Fatal(err)
		}
		proof := Finding(keyed("tickets", sql).finding(t, s), s)
		if proof.Outcome != Reproduced || (proof.Control != nil && proof.Control.Stops && proof.Control.Works) != control || !strings.Contains(proof.Notes[0], "inferred") {
			t.Error(proof.Text())
		}
	}
}

func BenchmarkFinding(b *testing.B) {
	s := schematest.Infer(b, ddl, nil)
	var findings []finding.Finding
	for _, c := range faults {
		findings = append(findings, c.finding(b, s))
	}
	for i := 0; b.Loop(); i++ {
		Finding(findings[i%len(findings)], s)
	}
}
