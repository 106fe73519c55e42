package engine_test

import (
	"strings"
	"testing"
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
