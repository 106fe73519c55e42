package engine_test

import (
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
)

func questionsOf(result *engine.Result) (texts []string) {
	seen := map[string]bool{}
	for _, f := range result.Findings {
		if f.IsQuestion() && !seen[f.Fault] {
			seen[f.Fault], texts = true, append(texts, f.Message)
		}
	}
	return texts
}

// TestOneAnswerThatSettlesAllIsAskedFirst puts three reads behind a flag, and each behind a gate of its own too.
func TestOneAnswerThatSettlesAllIsAskedFirst(t *testing.T) {
	source := asking + "if !u.Roams { return }\n" + each(3, `if other := r.FormValue("doc%[1]d"); policies%[1]d.Allows(r.Context(), u.Org, other) {
		show(w, "SELECT body FROM docs WHERE id = $1 LIMIT %[2]d", other) }`) + "}\n" +
		each(3, "type policy%[1]d interface{ Allows(context.Context, string, string) bool }\nvar policies%[1]d policy%[1]d // %[2]d")
	if asked := questionsOf(check(t, source, "")); len(asked) != 1 || !strings.Contains(asked[0], "users.roams") {
		t.Errorf("want only the question about the flag, got %q", asked)
	}
	if yes := check(t, source, "operators: [users.roams]"); len(yes.Findings) > 0 {
		t.Errorf("yes left %+v", yes.Findings)
	}
	if no := check(t, source, "no_checks: [users.roams]"); len(questionsOf(no)) != 3 || no.Stats.Violated > 0 {
		t.Errorf("no must bring up the three gates and no error, got %+v", no.Findings)
	}
}

func TestWhatHasNoOwnersRaisesNoQuestion(t *testing.T) {
	const catalog = `show(w, "SELECT table_name FROM information_schema.docs WHERE table_name = $1", id)` + "\n}\n"
	if found := check(t, asking+catalog, "").Findings; len(found) > 0 {
		t.Errorf("the database's own catalog gave %+v", found)
	}
	deep := asking + "step0(w, id)\n}\n" + each(1100, "func step%[1]d(w http.ResponseWriter, id string) { step%[2]d(w, id) }") +
		"func step1100(w http.ResponseWriter, id string) { " + showDoc + " }\n"
	if result := check(t, deep, "owner_columns: []\ntables: {orgs: {global: true}, users: {global: true}, docs: {global: true}, invites: {global: true}}"); len(result.Findings) > 0 || result.Stats.Unfollowed == 0 {
		t.Errorf("a service with one tenant gave %+v, with %d calls left out", result.Findings, result.Stats.Unfollowed)
	}
}

func TestCopiesOfASettingShareAQuestion(t *testing.T) {
	source := asking + `if u.Name == pages.adminName { ` + showDoc + ` }
		if u.Name == feeds.adminName { show(w, "SELECT body FROM invites WHERE id = $1", id) }
	}
	type section struct{ Persona string }
	type pageRules struct{ adminName string }
	type feedRules struct{ adminName string }
	var (
		config = struct{ Admin section }{section{os.Getenv("PERSONA")}}
		pages  = pageRules{config.Admin.Persona}
		feeds  = feedRules{config.Admin.Persona}
	)
	`
	if asked := questionsOf(check(t, source, "")); len(asked) != 1 || !strings.Contains(asked[0], "section.Persona") {
		t.Errorf("want one question about the setting, got %q", asked)
	}
	for _, answer := range []string{"section.Persona", "pageRules.adminName"} {
		if stats := check(t, source, "operators: [example.com/asking."+answer+"]").Stats; stats.Undecided+stats.Violated > 0 {
			t.Errorf("%s leaves %+v", answer, stats)
		}
	}
}
