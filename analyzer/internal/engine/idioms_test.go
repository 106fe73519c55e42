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

func TestAnOwnerIsComparedThroughAnAtomicLoad(t *testing.T) {
	source := strings.NewReplacer(`"os"`, `"os"; "sync/atomic"`, "ID, Org, Name string", "ID, Name string; Org int64").Replace(asking) + `var doc struct{ org, size int64 }
		if db.QueryRow("SELECT org_id, length(body) FROM docs WHERE id = $1", id).Scan(&doc.org, &doc.size) != nil { return }
		if atomic.LoadInt64(&doc.FIELD) == u.Org { db.Exec("DELETE FROM docs WHERE id = $1", id) }
		}`
	for field, proved := range map[string]bool{"org": true, "size": false} {
		if stats := check(t, strings.Replace(source, "FIELD", field, 1), "").Stats; (stats.Violated+stats.Undecided == 0) != proved {
			t.Errorf("with %s, got %+v", field, stats)
		}
	}
}

func TestAnOwnerThatIsComparedInTheServersCopyIsAQuestion(t *testing.T) {
	source := asking + `if doc, ok := copies[id]; ok && doc.FIELD != u.Org { return }
		db.Exec("DELETE FROM docs WHERE id = $1", id)
		}
		type copied struct{ OrgID, Body string }
		var copies = load()
		func load() (all map[string]*copied) { fmt.Sscan(os.Args[1], &all); return all }`
	for field, want := range map[string][2]int{"OrgID": {0, 1}, "Body": {1, 0}} {
		if stats := check(t, strings.Replace(source, "FIELD", field, 1), "").Stats; [2]int{stats.Violated, stats.Undecided} != want {
			t.Errorf("with %s, want %v violated and undecided, got %+v", field, want, stats)
		}
	}
}

// people is asking with users as the only owners.
var people = strings.NewReplacer(
	`"CREATE TABLE orgs (id text PRIMARY KEY);" +`, `"CREATE TABLE rights (role text, name text);" +`,
	"users (id text PRIMARY KEY, org_id text REFERENCES orgs,", "users (id text PRIMARY KEY, role text, level int,",
	"org_id text REFERENCES orgs", "user_id text REFERENCES users", "SELECT id, org_id, name, roams", "SELECT id, role, level, roams",
	"ID, Org, Name string", "ID, Org string; Name level",
	"type settings", "type level int\nconst (\nFIRST level = iota\nSecond\n)\ntype settings",
).Replace(asking)

func TestARoleThatIsZeroIsKnownByItsName(t *testing.T) {
	for first, violated := range map[string]int{"RoleAdmin": 0, "RoleGuest": 1} {
		source := strings.ReplaceAll(people+"if u.Name == FIRST { "+showDoc+" }\n}\n", "FIRST", first)
		if stats := check(t, source, "").Stats; stats.Violated != violated || stats.Undecided > 0 {
			t.Errorf("with %s, want %d violated, got %+v", first, violated, stats)
		}
	}
}

func TestANamedRightThatTheDatabaseGrantsMayBeAnOperators(t *testing.T) {
	source := people + "if u.HasPermission(RIGHT) { " + showDoc + ` }
		}
		func (u user) HasPermission(name string) bool {
			return db.QueryRow("SELECT 1 FROM rights WHERE role = $1 AND name = $2", u.Org, name).Scan(new(int)) == nil
		}`
	questions := questionsOf(check(t, strings.Replace(source, "RIGHT", `"upkeep"`, 1), ""))
	if len(questions) != 1 || !strings.Contains(questions[0], "runs the whole installation") {
		t.Errorf("want the question about an operator, got %q", questions)
	}
}

func TestARandomValueInAColumnNamedLikeAReferenceIsASecret(t *testing.T) {
	source := strings.NewReplacer(`"os"`, `"os"; "crypto/rand"`, "func main() {", `func main() {
		http.HandleFunc("/open/{id}", func(w http.ResponseWriter, r *http.Request) { show(w, "SELECT body FROM mails WHERE trace_id = $1", r.PathValue("id")) })
		`).Replace(asking) + `const more = "CREATE TABLE mails (id text PRIMARY KEY, org_id text REFERENCES orgs, trace_id text, body text)"
		db.Exec(more)
		_ = rand.Text
		db.Exec("INSERT INTO mails (org_id, trace_id) VALUES ($1, $2)", u.Org, STORED)
		}`
	for stored, violated := range map[string]int{"rand.Text()": 0, "id": 1} {
		if stats := check(t, strings.Replace(source, "STORED", stored, 1), "").Stats; stats.Violated != violated {
			t.Errorf("with %s, want %d violated, got %+v", stored, violated, stats)
		}
	}
}

func TestAmongTenantsOnlyARightNamedLikeAnOperatorsMayBeOne(t *testing.T) {
	source := asking + "if isGranted(u, RIGHT) { " + showDoc + ` }
		}
		func isGranted(u user, rights ...string) bool {
			return db.QueryRow("SELECT 1 FROM invites WHERE org_id = $1 AND body = $2", u.Org, rights[0]).Scan(new(int)) == nil
		}`
	for right, want := range map[string][2]int{`"support"`: {0, 1}, `"editor"`: {1, 0}, `"support", "editor"`: {1, 0}} {
		if stats := check(t, strings.Replace(source, "RIGHT", right, 1), "").Stats; [2]int{stats.Violated, stats.Undecided} != want {
			t.Errorf("with %s, want %v violated and undecided, got %+v", right, want, stats)
		}
	}
}

// The router is not seen to be served, so a sign-in may lie before it.
func TestWhatATenantsHostShowsToStrangersIsAQuestion(t *testing.T) {
	source := strings.NewReplacer("orgs (id text PRIMARY KEY", "orgs (id text PRIMARY KEY, domain text UNIQUE", "func main() {", `func main() {
		http.NewServeMux().HandleFunc("/welcome/", func(w http.ResponseWriter, r *http.Request) {
			var org string
			db.QueryRow("SELECT id FROM orgs WHERE domain = $1", CHOSEN).Scan(&org)
			show(w, "SELECT body FROM docs WHERE org_id = $1", org)
		})`).Replace(asking) + "}"
	for chosen, violated := range map[string]bool{"r.Host": false, `r.FormValue("org")`: true} {
		if stats := check(t, strings.Replace(source, "CHOSEN", chosen, 1), "").Stats; stats.Violated > 0 != violated || stats.Undecided > 0 == violated {
			t.Errorf("with %s, want violated to be %t and undecided the opposite, got %+v", chosen, violated, stats)
		}
	}
}

func TestWithNoTableOfUsersAnyMayBeTheirs(t *testing.T) {
	source := strings.ReplaceAll(asking, "users", "souls") + `db.Exec("CREATE TABLE keys (id text PRIMARY KEY, user_id text NOT NULL, body text)")
		db.Exec("INSERT INTO keys (user_id, body) VALUES ($1, $2)", u.ID, id)
		}`
	source = strings.Replace(source, "souls (id text PRIMARY KEY, org_id text REFERENCES orgs", "souls (id text PRIMARY KEY, org_id text", 1)
	if result := check(t, source, ""); result.Stats.Violated > 0 {
		t.Errorf("want no error, got %+v", result.Findings)
	}
}

func TestAGrantOfOnesOwnRowToAnotherTeamIsProved(t *testing.T) {
	source := asking + `db.Exec("CREATE TABLE NAME (doc_id text NOT NULL REFERENCES docs, team_id text NOT NULL)")
		if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", id, u.Org).Scan(new(int)) == nil {
			db.Exec("INSERT INTO NAME (doc_id, team_id) VALUES ($1, $2)", id, r.FormValue("team"))
		}
		db.Exec("CREATE TABLE teams (id text PRIMARY KEY, org_id text NOT NULL REFERENCES orgs)")
		}`
	for name, violated := range map[string]int{"access_grants": 0, "filings": 1} {
		if stats := check(t, strings.ReplaceAll(source, "NAME", name), "").Stats; stats.Violated != violated {
			t.Errorf("in %s, want %d violated, got %+v", name, violated, stats)
		}
	}
}

func TestAKeyThatIsDecodedByATableIsStillTheCallers(t *testing.T) {
	const tables = "}\nvar byLetter, byPlace = map[rune]int{'a': 1, 'b': 2}, [256]int{1, 2}"
	for digit, want := range map[string]outcome{"byLetter[c]": violated, "byPlace[byte(c)]": violated, "byLetter['a']": clean} {
		expect(t, digit, asking+"n := 0\nfor _, c := range id { _ = c; n = n*58 + "+digit+` }
			show(w, "SELECT body FROM docs WHERE id = $1", n)`+"\n"+tables, "", want)
	}
}

func TestANumberThatEachOwnerGivesItsRowsIsNoKey(t *testing.T) {
	source := asking + `db.Exec("CREATE TABLE chats (id text PRIMARY KEY, org_id text REFERENCES orgs, chat_id int, UNIQUE (org_id, chat_id))")
		if db.QueryRow("SELECT 1 FROM chats WHERE org_id = $1 AND chat_id = $2", u.Org, id).Scan(new(int)) == nil {
			db.Exec("DELETE FROM chats WHERE chat_id = $1", id)
		} }`
	expect(t, "a delete by the number alone", source, "", violated)
}

func TestAFormThatDoesNotParseIsNoCheck(t *testing.T) {
	source := asking + `text := "UPDATE docs SET body = '' WHERE id = $1"
		if os.Getenv("DIALECT") != "" { text = "UPDATE UPDATE docs (" }
		db.Exec(text, id) }`
	expect(t, "a write by the key alone", source, "", violated)
}
