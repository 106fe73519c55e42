package engine_test

import (
	"fmt"
	"strings"
	"testing"
)

// expectVerdicts checks the body and declarations of the one route, and wants no question. It returns how many calls were left out.
func expectVerdicts(t *testing.T, source string, violated int) (unfollowed int) {
	t.Helper()
	result := check(t, asking+source, "")
	if result.Stats.Violated != violated || result.Stats.Undecided > 0 {
		t.Errorf("want %d violated and none undecided, got %+v with %+v", violated, result.Stats, result.Findings)
	}
	return result.Stats.Unfollowed
}

// In each case, a function has had far more than its share of steps by the time of the call that is at fault.
func TestACallThatAVerdictNeedsIsRunPastItsShare(t *testing.T) {
	for name, test := range map[string]struct{ earlier, last, callee string }{
		"an unchecked value": {
			`drop(u.Org + "%[1]d%[2]d")`, "drop(id)",
			`func drop(org string) { n := len(org); WORK; db.Exec("DELETE FROM docs WHERE org_id = $1", org) }`,
		},
		"another type": {
			`send(ping{%[1]d + %[2]d})`, "send(purge{})",
			`type ping struct{ n int }
			type purge struct{}
			func send(m any) {
				n := len(os.Args); WORK
				if _, purges := m.(purge); purges { db.Exec("DELETE FROM docs") }
			}`,
		},
		"another word": {
			`send("ping", %[1]d + %[2]d)`, `send("purge", 2)`,
			`func send(kind string, n int) { WORK; if kind == "purge" { db.Exec("DELETE FROM docs") } }`,
		},
		"another flag": {
			`send(false, %[1]d + %[2]d)`, `send(true, 2)`,
			`func send(all bool, n int) { WORK; if all { db.Exec("DELETE FROM docs") } }`,
		},
		"a row that is stored in what it was given before": {
			`send(page, %[1]d + %[2]d)`, `db.QueryRow("SELECT body FROM docs WHERE id = $1", id).Scan(&page.body); send(page, 2)`,
			`func send(p *view, n int) { WORK; db.Exec("UPDATE invites SET body = $1 WHERE org_id = $2", p.body, p.org) }`,
		},
		"a row that is kept in a context": {
			`send(r.Context(), page, %[1]d + %[2]d)`,
			`var body string; db.QueryRow("SELECT body FROM docs WHERE id = $1", id).Scan(&body)
			send(context.WithValue(r.Context(), view{}, body), page, 2)`,
			`func send(ctx context.Context, p *view, n int) {
				WORK; db.Exec("UPDATE invites SET body = $1 WHERE org_id = $2", ctx.Value(view{}), p.org)
			}`,
		},
		"rows that are not confined": {
			`_ = bodies(%[1]d + %[2]d)`, "fmt.Fprint(w, bodies(0))",
			`func bodies(n int) (body string) { WORK; db.QueryRow("SELECT body FROM docs").Scan(&body); return body }`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			callee := strings.Replace(test.callee, "WORK", each(12000, "n = n*%[1]d + %[2]d")+"_ = n", 1)
			expectVerdicts(t, "page := &view{org: u.Org}\n_ = page\n"+each(10, test.earlier)+test.last+"\n}\ntype view struct{ org, body string }\n"+callee+"\n", 1)
		})
	}
}

// TestAHandlerRunsOnceBehindMiddlewareThatGoesOn has 256 ways to one costly handler.
func TestAHandlerRunsOnceBehindMiddlewareThatGoesOn(t *testing.T) {
	const chain = `type step func(http.ResponseWriter, *http.Request, user, string)
		var served step = page
		func zip(next step) step {
			return func(w http.ResponseWriter, r *http.Request, u user, id string) {
				if r.FormValue("zip") == id {
					key := u.Org
					next(w, r, u, id)
					db.Exec("DELETE FROM invites WHERE org_id = $1", KEY)
					_ = key
					return
				}
				next(w, r, u, id+"")
			}
		}
		func page(w http.ResponseWriter, _ *http.Request, u user, id string) {
			render(len(id))
			show(w, "SELECT body FROM docs WHERE id = $1 AND org_id = $2", id, u.Org)
		}
		func init() { served = zip(zip(zip(zip(zip(zip(zip(zip(served)))))))) }
		`
	for key, violated := range map[string]int{"key": 0, "id": 1} {
		if n := expectVerdicts(t, "served(w, r, u, id)\n}\n"+strings.Replace(chain, "KEY", key, 1)+journal+costly("render"), violated); n > 0 {
			t.Errorf("with %s, %d calls are left out", key, n)
		}
	}
}

func TestALoopIsNotUnrolledForAListInsideIt(t *testing.T) {
	unfollowed := expectVerdicts(t, `for depth := 0; depth < 500; depth++ {
			for _, name := range r.Form["name"] {
				db.Exec("UPDATE docs SET body = $1 WHERE org_id = $2", work(len(name)), u.Org)
			}
		}
		for _, org := range []string{u.Org, id} { db.Exec("DELETE FROM docs WHERE org_id = $1", org) }
		}
		`+journal+costly("work"), 1)
	if unfollowed > 0 {
		t.Errorf("%d calls are left out", unfollowed)
	}
}

func TestAWorkerThatSelectsTakesAJobOnce(t *testing.T) {
	source := strings.Replace(asking, "func main() {", "func main() {\ngo serve()", 1) + "jobs <- job{id, u.Org}\n}\n" + `
		type job struct{ doc, org string }
		var jobs, stop = make(chan job), make(chan struct{})
		func serve() {
			for {
				select {
				case <-stop:
					return
				case j := <-jobs:
					db.Exec("UPDATE docs SET body = $1 WHERE org_id = $2", work(len(j.doc)), j.org)
				}
			}
		}
		` + journal + costly("work")
	if stats := check(t, source, "").Stats; stats.Unfollowed > 0 || stats.Proved != 2 {
		t.Errorf("want the sign-in and the job proved, with nothing left out, got %+v", stats)
	}
}

// TestARowThatIsSentByManyWaysIsDecided has thousands of ways to a column, of which the last step clears the foreign ones.
func TestARowThatIsSentByManyWaysIsDecided(t *testing.T) {
	source := `var body, org string
		db.QueryRow("SELECT body, org_id FROM docs WHERE id = $1", id).Scan(&body, &org)
		if CLEARS { body = "" }
		` + each(14, `if r.FormValue("a%[1]d") != "" { body = "%[2]d" + body } else { body += "%[2]d" }`) + "fmt.Fprint(w, body)\n}\n"
	for clears, violated := range map[string]int{"org != u.Org": 0, `org != u.Org && r.FormValue("a13") != ""`: 1} {
		expectVerdicts(t, strings.Replace(source, "CLEARS", clears, 1), violated)
	}
}

func TestALoopLateInACostlyRequestTakesAllItsElements(t *testing.T) {
	source := each(14, "work%[1]d(%[2]d)") + `for _, org := range []string{u.Org, id} { db.Exec("DELETE FROM docs WHERE org_id = $1", org) }` + "\n}\n" + journal
	for i := range 14 {
		source += costly(fmt.Sprint("work", i))
	}
	expectVerdicts(t, source, 1)
}

func TestALoopThatIsCutShortIsAQuestion(t *testing.T) {
	source := asking + "for n, org := range []string{" + strings.Repeat("u.Org, ", 100) + "id} {\n" + each(12000, "n = n*%[1]d + %[2]d") +
		`db.Exec("UPDATE docs SET body = $1 WHERE org_id = $2", n, org) }` + "\n}\n"
	if stats := check(t, source, "").Stats; stats.Violated > 0 || stats.Undecided == 0 {
		t.Errorf("want a question, got %+v", stats)
	}
	if stats := check(t, source, "budget: 2").Stats; stats.Violated != 1 || stats.Undecided > 0 {
		t.Errorf("with a larger budget, want the error, got %+v", stats)
	}
}

func TestARowThatASkippedHelperWorksOnIsSent(t *testing.T) {
	source := asking + `var d doc
		db.QueryRow("SELECT body FROM docs WHERE id = $1", id).Scan(&d.body)
		fmt.Fprint(w, render(GIVEN))
	}
	type doc struct{ body string; next *doc }
	func render(d doc) string {
		n := len(id)
		` + each(12000, "n = n*%[1]d + %[2]d") + each(4, "if n == %[1]d { n = %[2]d }") + "return d.body }\nvar id string"
	for given, want := range map[string][2]int{"d": {1, 0}, "doc{next: &d}": {0, 1}} {
		if stats := check(t, strings.Replace(source, "GIVEN", given, 1), "").Stats; [2]int{stats.Violated, stats.Undecided} != want {
			t.Errorf("given %s, want %v violated and undecided, got %+v", given, want, stats)
		}
	}
}

func TestARowThatASkippedHelperMayKeepBackIsAQuestion(t *testing.T) {
	source := asking + `var body, org string
		db.QueryRow("SELECT body, org_id FROM docs WHERE id = $1", id).Scan(&body, &org)
		fmt.Fprint(w, visible(body, org, u.Org))
	}
	func visible(body, org, own string) string {
		n := len(body)
		` + each(12000, "n = n*%[1]d + %[2]d") + each(4, "if n == %[1]d { n = %[2]d }") + `if org != own { return "" }; return body }`
	for settings, undecided := range map[string]int{"": 1, "budget: 20": 0} {
		if stats := check(t, source, settings).Stats; stats.Violated > 0 || stats.Undecided != undecided {
			t.Errorf("with %q, want %d undecided and none violated, got %+v", settings, undecided, stats)
		}
	}
}

func TestAWalkUpATreeEnds(t *testing.T) {
	unfollowed := expectVerdicts(t, `var doc string
		db.QueryRow("SELECT id FROM docs WHERE org_id = $1", u.Org).Scan(&doc)
		for doc != "" { db.QueryRow("SELECT id FROM docs WHERE org_id = $1 AND path = $2", u.Org, work(len(doc))).Scan(&doc) }
		`+showDoc+"\n}\n"+journal+costly("work"), 1)
	if unfollowed > 0 {
		t.Errorf("%d calls are left out", unfollowed)
	}
}

func TestOneFieldOfWhatASkippedHelperMakesIsAQuestion(t *testing.T) {
	source := asking + `var body string
		db.QueryRow("SELECT body FROM docs WHERE id = $1", id).Scan(&body)
		fmt.Fprint(w, SENT)
	}
	type view struct{ kind, body string }
	func toView(body string) view {
		n := len(os.Args)
		` + each(12000, "n = n*%[1]d + %[2]d") + each(4, "if n == %[1]d { n = %[2]d }") + `return view{"doc", body} }`
	for sent, want := range map[string][2]int{"toView(body)": {1, 0}, "toView(body).kind": {0, 1}} {
		if stats := check(t, strings.Replace(source, "SENT", sent, 1), "").Stats; [2]int{stats.Violated, stats.Undecided} != want {
			t.Errorf("sending %s, want %v violated and undecided, got %+v", sent, want, stats)
		}
	}
}

// The first calls are given the row once it is checked. The last is run if the request can spare the steps, and is otherwise a question.
func TestARowThatOnlyARepeatedCallSendsIsNeverProved(t *testing.T) {
	source := asking + `EARLIER
		var body, org string
		db.QueryRow("SELECT body, org_id FROM docs WHERE id = $1", id).Scan(&body, &org)
		page := &view{body, u.Org}
		if org == u.Org { ` + each(8, "send(page, %[1]d + %[2]d)") + ` }
		send(page, 2)
	}
	type view struct{ body, org string }
	func send(page *view, n int) { work(n); db.Exec("UPDATE invites SET body = $1 WHERE org_id = $2", page.body, page.org) }
	func label(word string) {
		n := len(os.Args)
		` + each(12000, "n = n*%[1]d + %[2]d") + "db.Exec(`INSERT INTO journal (line) VALUES ($1)`, n) }\n" + journal + costly("work")
	for earlier, want := range map[string][2]int{"": {1, 0}, each(30, `label("word%[1]d%[2]d")`): {0, 1}} {
		if stats := check(t, strings.Replace(source, "EARLIER", earlier, 1), "").Stats; [2]int{stats.Violated, stats.Undecided} != want {
			t.Errorf("want %v violated and undecided, got %+v", want, stats)
		}
	}
}

func TestACostlyHelperThatJudgesARowIsNoError(t *testing.T) {
	source := asking + `var d doc
		db.QueryRow("SELECT body, listed FROM docs WHERE id = $1", id).Scan(&d.body, &d.public)
		if shown(&d) { fmt.Fprint(w, d.body) }
	}
	type doc struct{ body string; public bool }
	func shown(d *doc) bool {
		n := len(os.Args)
		WORK` + each(4, "if n == %[1]d { n = %[2]d }") + "return d.public }"
	source = strings.ReplaceAll(source, "listed", "is_public")
	for steps, undecided := range map[int]int{6000: 0, 90000: 1} {
		if stats := check(t, strings.Replace(source, "WORK", each(steps, "n = n*%[1]d + %[2]d"), 1), "").Stats; stats.Violated > 0 || stats.Undecided != undecided {
			t.Errorf("with %d lines, want %d undecided and none violated, got %+v", steps, undecided, stats)
		}
	}
}

func TestAKeyInAnErrorIsNoUseWhateverElseTheErrorHolds(t *testing.T) {
	expectVerdicts(t, `var other, own string
		db.QueryRow("SELECT id FROM docs WHERE path = $1", id).Scan(&other)
		db.QueryRow("SELECT body FROM docs WHERE org_id = $1", u.Org).Scan(&own)
		fmt.Fprint(w, error(clash{other, own}))
	}
	type clash struct{ with, text string }
	func (clash) Error() string { return "clash" }`, 0)
}

func TestManyPartsOfAReplyAreTestedForThePriceOfOne(t *testing.T) {
	source := asking + "url := `http://feeds/` + u.ID\n" + each(200, "url += r.FormValue(`f%[1]d`) // %[2]d") +
		"answer, err := http.Get(url)\nif err != nil { return }\nall := ``\n" + each(200, "all += answer.Header.Get(`h%[1]d`) // %[2]d") +
		each(60, "if len(all) < %[2]d { fmt.Fprint(w, %[1]d) }") + "last(w, u, id) }\n" +
		"func last(w http.ResponseWriter, u user, id string) { show(w, `SELECT body FROM docs WHERE id = $1 AND org_id = $2`, id, u.Org) }"
	if stats := check(t, source, "").Stats; stats.Proved != 2 || stats.Undecided+stats.Violated > 0 {
		t.Errorf("want the sign-in and the read after the tests proved, got %+v", stats)
	}
}
