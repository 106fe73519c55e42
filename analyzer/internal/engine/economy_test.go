package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// costly declares a function that takes more than its share of the budget in one call.
func costly(name string) string {
	return "func " + name + "(n int) int {\n" + each(12000, "n = n*%[1]d + %[2]d") + "db.Exec(`INSERT INTO journal (line) VALUES ($1)`, n)\nreturn n\n}\n"
}

const journal = "func init() { db.Exec(`CREATE TABLE journal (line text)`) }\n"

func TestALogInTheDatabaseIsFollowedOnce(t *testing.T) {
	const logger = `type entry struct{ topic, text string }
		func note(text, topic, id string) { publish(entry{topic, text}, id) }
		func publish(e entry, id string) {
			format(len(id))
			if e.topic == "purge" { db.Exec("DELETE FROM docs WHERE path = $1", id) }
		}
		`
	logs := each(12, `note("has come to step %[1]d of %[2]d", "info", id + r.FormValue("more%[1]d"))`)
	if quiet := check(t, asking+logs+"}\n"+logger+journal+costly("format"), ""); len(quiet.Findings) > 0 || quiet.Stats.Unfollowed > 0 {
		t.Errorf("%d calls are left out, with %+v", quiet.Stats.Unfollowed, quiet.Findings)
	}
	purges := logs + `note("is done now", "purge", id + r.FormValue("more"))`
	if stats := check(t, asking+purges+"}\n"+logger+journal+costly("format"), "").Stats; stats.Violated+stats.Undecided != 1 {
		t.Errorf("a call with another topic is not inert, got %+v", stats)
	}
}

// TestAHandlerRunsOnceBehindOptionalMiddleware has 256 ways to one costly handler, of which half skip the check.
func TestAHandlerRunsOnceBehindOptionalMiddleware(t *testing.T) {
	const chain = `type step func(http.ResponseWriter, user, string)
		var served step
		func stamp(next step) step {
			return func(w http.ResponseWriter, u user, id string) { w.Header().Add("Seen", "yes"); next(w, u, id) }
		}
		func owns(next step) step {
			return func(w http.ResponseWriter, u user, id string) {
				if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", id, u.Org).Scan(new(int)) == nil { next(w, u, id) }
			}
		}
		func page(w http.ResponseWriter, _ user, id string) { render(len(id)); ` + showDoc + ` }
		func init() {
			served = page
			OPTIONS
			if os.Getenv("STRICT") != "" { served = owns(served) } else { served = LAX(served) }
		}
		`
	options := each(7, `if os.Getenv("STAMP%[1]d") != "%[2]d" { served = stamp(served) }`)
	for lax, wantProved := range map[string]bool{"owns": true, "stamp": false} {
		source := asking + "served(w, u, id)\n}\n" + strings.NewReplacer("OPTIONS", options, "LAX", lax).Replace(chain) + journal + costly("render")
		if stats := check(t, source, "").Stats; stats.Unfollowed > 0 || (stats.Violated+stats.Undecided == 0) != wantProved {
			t.Errorf("with %s: %+v", lax, stats)
		}
	}
}

func TestWhatASkippedHelperStoresIsAQuestion(t *testing.T) {
	const handler = `f := &filter{org: u.Org}
		tidy(f, id)
		show(w, "SELECT body FROM docs WHERE org_id = $1 AND path = $2", f.org, f.path)
	}
	type filter struct{ org, path string }
	func tidy(f *filter, given string) {
		n := len(given)
	`
	work := each(3000, "if n == %[1]d { n = %[2]d }")
	for field, want := range map[string][2]int{"path": {0, 0}, "org": {0, 1}} {
		stats := check(t, asking+handler+work+"f."+field+" = given\n}\n", "").Stats
		if got := [2]int{stats.Violated, stats.Undecided}; got != want {
			t.Errorf("where it sets %s, %v are violated and undecided, want %v", field, got, want)
		}
	}
}

func TestAHelperThatIsGivenTheNextHandlerIsFollowed(t *testing.T) {
	source := asking + "pass(w, r, u, id, page)\n}\n" +
		"func page(w http.ResponseWriter, r *http.Request) { " + `show(w, "SELECT body FROM docs WHERE org_id = $1", r.Context().Value(orgKey{}))` + " }\n" +
		"type orgKey struct{}\nfunc with(ctx context.Context, org string) context.Context { return context.WithValue(ctx, orgKey{}, org) }\n" +
		"func pass(w http.ResponseWriter, r *http.Request, _ user, id string, next http.HandlerFunc) { next(w, r.WithContext(enrich(r.Context(), id))) }\n" +
		"func enrich(ctx context.Context, id string) context.Context {\nn := len(id)\n" + each(3000, "if n == %[1]d { n = %[2]d }") + "return with(ctx, id)\n}\n"
	if stats := check(t, source, "").Stats; stats.Violated != 1 {
		t.Errorf("the caller's value must reach the statement, got %+v", stats)
	}
}

func TestACostlyHelperThatWritesSQLIsFollowed(t *testing.T) {
	source := asking + "show(w, docQuery(len(id)), id)\n}\nfunc docQuery(n int) string {\n" + each(3000, "if n == %[1]d { n = %[2]d }") +
		`return "SELECT body FROM docs WHERE id = $1"` + "\n}\n"
	if stats := check(t, source, "").Stats; stats.Violated != 1 || stats.Undecided > 0 {
		t.Errorf("the statement must be read, got %+v", stats)
	}
}

// TestALevelThatComesByManyPathsIsStillCompared has more ways to a level than a comparison is spread over.
func TestALevelThatComesByManyPathsIsStillCompared(t *testing.T) {
	level := "level := 0\n" + `if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", id, u.Org).Scan(new(int)) == nil { level = 3 }` + "\n" +
		each(7, `switch r.FormValue("as%[1]d") { case "guest": level = 0; case "reader%[2]d": if level > 0 { level = 1 }; case "same": w.Header().Add("As", "same") }`)
	for test, violated := range map[string]int{"level > 2": 0, "level < 2": 1} {
		if stats := check(t, asking+level+"if "+test+" { "+showDoc+" }\n}\n", "").Stats; stats.Violated != violated || stats.Undecided > 0 {
			t.Errorf("behind %s: %+v", test, stats)
		}
	}
}

func TestAReadIsNotProvedUnusedWhereCodeIsLeftOut(t *testing.T) {
	source := asking + "var body string\n" + `db.QueryRow("SELECT body FROM docs WHERE id = $1", id).Scan(&body)` + "\nout = w\nstep0(body)\n}\n" +
		"var out http.ResponseWriter\n" + each(1100, "func step%[1]d(body string) { step%[2]d(body) }") +
		"func step1100(body string) { db.Exec(`INSERT INTO journal (line) VALUES ('sent')`); fmt.Fprint(out, body) }\n" + journal
	accesses := check(t, source, "").Audit.Entries[0].Accesses
	if !slices.ContainsFunc(accesses, func(a checker.Access) bool { return a.Table == "docs" && a.Verdict == "undecided" }) {
		t.Errorf("want the read undecided, got %+v", accesses)
	}
}

func TestAQueuedJobDoesNotRunTheRestOfItsWorkersStarter(t *testing.T) {
	source := strings.Replace(asking, "func main() {", "func main() {\ngo start()", 1) + "jobs <- job{id}\n}\n" + `
		type job struct{ doc string }
		type runner interface{ run() }
		type worker struct{}
		var (
			jobs = make(chan job)
			pool runner = worker{}
		)
		func (worker) run() {
			j := <-jobs
			db.Exec("DELETE FROM docs WHERE path = $1", j.doc)
		}
		func start() {
			for range len(os.Args) { go pool.run() }
			db.Exec("UPDATE invites SET body = ''")
		}
		`
	var tables []string
	for _, f := range check(t, source, "").Findings {
		if f.Entry != "" {
			tables = append(tables, f.Table)
		}
	}
	if !slices.Equal(tables, []string{"docs"}) {
		t.Errorf("want a finding on the worker's statement alone, got %q", tables)
	}
}
