package engine_test

import (
	"strings"
	"testing"
)

// Each test has an idiom that is safe, and a near miss that is not.

func TestNoRowIsFoundByAKeyThatIsClearedToZero(t *testing.T) {
	source := `key := id
		if len(id) > 40 { key = CLEARED }
		if db.QueryRow("SELECT org_id FROM docs WHERE id = $1", key).Scan(&key) == nil && key == u.Org {
		` + showDoc + "\n}\n}\n"
	for cleared, violated := range map[string]int{`""`: 0, `"sample"`: 1} {
		expectVerdicts(t, strings.Replace(source, "CLEARED", cleared, 1), violated)
	}
}

func TestAFieldThatIsClearedIsNotSent(t *testing.T) {
	source := `var doc struct{ Body, Org, Note string }
		db.QueryRow("SELECT body FROM docs WHERE id = $1", id).Scan(&doc.Body)
		if r.FormValue("long") != "" { doc.Note = "long" }
		doc.Org = u.Org
		if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", id, u.Org).Scan(new(int)) != nil { doc.FIELD = "" }
		fmt.Fprint(w, doc)
		}`
	for field, violated := range map[string]int{"Body": 0, "Note": 1} {
		expectVerdicts(t, strings.Replace(source, "FIELD", field, 1), violated)
	}
}

func TestNobodyHasTheNegativeIDOfAMissingUser(t *testing.T) {
	source := `var org int
		var body string
		db.QueryRow("SELECT org_id, body FROM docs WHERE id = $1", id).Scan(&org, &body)
		if body == "" { org = MISSING }
		if org == u.Org { db.Exec("DELETE FROM docs WHERE id = $1", id) }
		}`
	for missing, violated := range map[string]int{"-1": 0, "1": 1} {
		numbered := strings.NewReplacer("ID, Org, Name string", "ID, Name string; Org int", "MISSING", missing).Replace(asking + source)
		if stats := check(t, numbered, "").Stats; stats.Violated != violated || stats.Undecided > 0 {
			t.Errorf("with %s, want %d violated, got %+v", missing, violated, stats)
		}
	}
}

func TestAUniqueNameThatWasJustTakenFindsTheNewRow(t *testing.T) {
	source := `const more = "CREATE TABLE pages (id serial PRIMARY KEY, org_id text REFERENCES orgs, slug text CONSTRAINT, body text)"
		db.Exec(more)
		if _, err := db.Exec("INSERT INTO pages (org_id, slug) VALUES ($1, $2)", u.Org, id); err == nil {
			db.Exec("UPDATE pages SET body = '' WHERE slug = $1", id)
		}
		}`
	for constraint, violated := range map[string]int{"UNIQUE": 0, "NOT NULL": 1} {
		expectVerdicts(t, strings.Replace(source, "CONSTRAINT", constraint, 1), violated)
	}
}

func TestBackquotesAreReadInAStatementThatOnlyPostgreSQLCanRun(t *testing.T) {
	for test, violated := range map[string]int{"`org_id` = $2": 0, "`path` = 'x' AND $2 <> ''": 1} {
		expectVerdicts(t, `show(w, "SELECT body FROM docs WHERE id = $1 AND body ~* 'a'::text AND `+test+`", id, u.Org) }`, violated)
	}
}

func TestAFormThatLosesItsKeyIsNoSweep(t *testing.T) {
	source := asking + `query, args := "SELECT body FROM docs", []any{}
		if len(os.Args) > 1 { query, args = query+KEYED, append(args, u.Org) }
		var body string
		db.QueryRow(query, args...).Scan(&body)
		db.Exec("UPDATE invites SET body = $1 WHERE org_id = $2", body, u.Org)
		}`
	for keyed, question := range map[string]string{`" WHERE org_id = $1"`: "keep to the caller's rows", `" LIMIT length($1)"`: "every tenant"} {
		questions := questionsOf(check(t, strings.Replace(source, "KEYED", keyed, 1), ""))
		if len(questions) != 1 || !strings.Contains(questions[0], question) {
			t.Errorf("with %s, want one question with %q, got %q", keyed, question, questions)
		}
	}
}
