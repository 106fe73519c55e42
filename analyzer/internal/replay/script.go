package replay

import (
	"fmt"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/seed"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// Scope says what a proof does and does not show.
const Scope = "A proof shows what the statement does. That the Go code can reach it with these values is the analyzer's claim."

// heading is the only text that a script gives to a dot-command, so none is ever the user's.
type heading string

const (
	headingSeeded     heading = "The rows of tenants 1 and 2"
	headingAttack     heading = "Tenant 1 runs the statement against tenant 2"
	headingWithout    heading = "The same, once the rows of tenant 2 are removed"
	headingOwn        heading = "Tenant 1 runs the statement on its own rows"
	headingControl    heading = "Control: tenant 1 runs the mended code against tenant 2"
	headingControlOwn heading = "Control: tenant 1 runs the mended code on its own rows"
)

// section is one run of a script.
type section struct {
	heading heading
	steps   []string
}

// script writes a proof for the sqlite3 shell. Each statement in it is one line that the sandbox
// has compiled as exactly one statement, and starts with a keyword.
func (t *trial) script(proof Proof, controls []section) string {
	var out strings.Builder
	comment := func(format string, args ...any) {
		out.WriteString("-- " + report.Harmless(fmt.Sprintf(format, args...)) + "\n")
	}
	statements := func(steps ...string) {
		for _, step := range steps {
			out.WriteString(step + ";\n")
		}
	}
	announce := func(h heading) { out.WriteString("\n.print\n.print == " + string(h) + "\n") }
	show := "SELECT * FROM " + lite.Name(t.ref.Table.Name)

	f := t.finding
	comment("%s:%d: %s [%s]", f.File, f.Line, f.Message, f.Rule)
	comment("%s: %s", proof.Outcome, proof.Reason)
	if exposure, _ := exposureOf(f); exposure != "" {
		comment("Risk: %s", exposureWords[exposure])
	}
	comment("%s", Scope)
	if proof.TranslatedFrom != "" {
		comment("Translated from %s: %s", proof.TranslatedFrom, f.SQL)
	}
	for _, note := range proof.Notes {
		comment("Note: %s", note)
	}
	// Opening a database of its own keeps the script off any that the shell was started on.
	out.WriteString(".open :memory:\n.headers on\n.mode column\n.nullvalue NULL\nPRAGMA foreign_keys = OFF;\n\n")
	statements(t.setup...)
	if t.enforcesKeys() {
		statements("PRAGMA foreign_keys = ON")
	}
	announce(headingSeeded)
	statements(show)

	sections := []section{{headingAttack, proof.SQL}}
	if t.ref.Access == confine.Read {
		sections = append(sections, section{headingWithout, append([]string{t.removal(seed.Victim)}, proof.SQL...)})
	}
	for _, s := range append(sections, controls...) {
		announce(s.heading)
		statements("BEGIN")
		statements(s.steps...)
		if t.Kind == finding.Misses {
			statements("SELECT changes() AS rows_changed")
		}
		for _, table := range t.watched() {
			statements("SELECT * FROM " + lite.Name(table.Name))
		}
		statements("ROLLBACK")
	}
	return out.String()
}
