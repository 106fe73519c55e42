package baseline

import (
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

func TestMatch(t *testing.T) {
	type edit = func(*finding.Finding)
	route := func(edits ...edit) finding.Finding {
		at := finding.Place{File: "api/docs.go", Function: "show"}
		f := finding.Finding{
			Rule: "unchecked-id", Severity: finding.Error, Place: at, Handler: at, Entry: "GET /docs/{id}", Router: "cmd/api",
			Subjects: []finding.Subject{{Table: "docs", SQL: "SELECT 1", SignIn: finding.SignInOptional}},
		}
		for _, e := range edits {
			e(&f)
		}
		return f
	}
	var (
		question = func(f *finding.Finding) {
			f.Rule, f.Severity, f.Answers = "undecided", finding.Warning, &finding.Answers{}
		}
		moved     = func(f *finding.Finding) { f.Entry = "GET /v2/docs/{id}" }
		elsewhere = func(f *finding.Finding) { f.Router = "cmd/admin" }
		statement = func(function string) edit {
			return func(f *finding.Finding) { f.Entry, f.Router, f.Function = "", "", function }
		}
		signIn = func(s finding.SignIn) edit { return func(f *finding.Finding) { f.Subjects[0].SignIn = s } }
	)
	now := finding.Inventory{Functions: map[string]bool{"api kept": true}}
	for _, c := range []struct {
		name     string
		old      finding.Finding
		now      []finding.Finding
		wantsNew int
	}{
		{"a copy", route(), []finding.Finding{route(), route()}, 1},
		{"an error becomes a question", route(), []finding.Finding{route(question)}, 0},
		{"a question becomes an error", route(question), []finding.Finding{route()}, 1},
		{"another rule", route(), []finding.Finding{route(func(f *finding.Finding) { f.Rule = "tenant-move" })}, 1},
		{"sign-in is gained", route(), []finding.Finding{route(signIn(finding.SignInRequired))}, 0},
		{"an optional sign-in is lost", route(), []finding.Finding{route(signIn(finding.SignInNone))}, 1},
		{"sign-in becomes optional", route(signIn(finding.SignInRequired)), []finding.Finding{route()}, 1},
		{"a renamed route", route(), []finding.Finding{route(moved)}, 0},
		{"a route of another server", route(), []finding.Finding{route(moved, elsewhere)}, 1},
		{"a renamed function", route(statement("gone")), []finding.Finding{route(statement("other"))}, 0},
		{"a mended function, and a new one", route(statement("kept")), []finding.Finding{route(statement("other"))}, 1},
	} {
		match := Of([]finding.Finding{c.old}).Match(c.now, now)
		if live := len(c.now) - c.wantsNew; len(match.New) != c.wantsNew || len(match.Live) != live || len(match.Fixed) != 1-live {
			t.Errorf("%s: %d new, %d live and %d fixed", c.name, len(match.New), len(match.Live), len(match.Fixed))
		}
	}
}
