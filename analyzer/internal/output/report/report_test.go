package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// sample is a run in the api folder of a module that is below its repository's root.
func sample(t *testing.T) *Report {
	repository := testenv.Write(t, t.TempDir(), map[string]string{
		".git/HEAD":              "",
		"server/api/my docs.go":  "package api\r\n\r\n\tlog(\"é😀\"); s.store.Delete(id)\r\n",
		"server/store/delete.go": "package store\n\n\tdb.Exec(query, id)\n",
	})
	handler := finding.Place{File: "api/my docs.go", Line: 3, Column: 25, Function: "deleteDoc"}
	statement := finding.Place{File: "store/delete.go", Line: 3, Column: 5, Function: "(*Store).Delete"}
	unchecked := finding.Finding{
		Rule: "unchecked-id", Severity: finding.Error, Message: `path value "id" picks a row of docs unchecked`, Place: handler,
		Entry: "DELETE /docs/{id}", Table: "docs", SQL: "DELETE FROM docs -- 100%\n\t::warning::WHERE id = $1",
		Advice: "Check the ID.", Fault: "store/delete.go:3", Fingerprint: "aa", Statement: statement, Writes: true,
		Cause: &finding.Step{Place: statement, Note: "the statement that is not confined"},
		Path:  []finding.Step{{Place: handler, Note: "passes it on"}, {Place: statement}},
	}
	other := unchecked
	other.Entry, other.Fingerprint, other.Path = "POST /docs/{id}/delete", "bb", nil
	read := other
	read.Message, read.Statement, read.Writes, read.Fingerprint = `path value "id" selects rows of notes`, handler, false, "dd"
	question := finding.Finding{
		Rule: "undecided", Severity: finding.Warning, Message: "is docs.code a secret?", Place: handler, Entry: "GET /docs", Fingerprint: "ee",
		Answers: &finding.Answers{Yes: "say so", No: "say not"},
	}
	return &Report{
		Root: filepath.Join(repository, "server"), Dir: filepath.Join(repository, "server", "api"), Version: "v1.0.0",
		Rules:    []Rule{{Name: "unchecked-id", Severity: finding.Error, Summary: "A key is not checked.", Description: "The caller picks a row."}},
		Problems: []string{"broken.go:1:1: expected 'package'"},
		Stats:    Stats{Packages: 2, Statements: 9, Unreadable: 1, EntryPoints: 2, OwnedTables: 1, OwnerColumns: []string{"org_id"}, Baselined: 3, Fixed: 1},
		Findings: []finding.Finding{{
			Rule: "id-only-write", Severity: finding.Warning, Message: "DELETE on \x1b[2Jdocs\u202e\n##[error] has no owner", Place: statement,
			Table: "docs", SQL: "DELETE FROM docs WHERE id = $1", CorrectedSQL: "DELETE FROM docs WHERE id = $1 AND org_id = $2",
			Advice: "Add the owner.", Query: &finding.Place{File: "queries.sql", Line: 7, Function: "Delete"}, Fingerprint: "cc",
		}, question, read, unchecked, other},
	}
}

func write(t *testing.T, r *Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := Formats[format](r, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	for format := range Formats {
		got := write(t, sample(t), format)
		testenv.Golden(t, "testdata/sample."+format, got)
		if strings.Contains(got, "\x1b") {
			t.Errorf("%s lets an escape character through", format)
		}
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	for _, format := range []string{"json", "sarif"} {
		if got := write(t, &Report{}, format); strings.Contains(got, "null") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestColour(t *testing.T) {
	r := sample(t)
	r.Colour = true
	if got := write(t, r, "text"); !strings.Contains(got, "\x1b[1;31merror:\x1b[0m") || strings.Contains(got, "\x1b[2J") {
		t.Errorf("got %q", got)
	}
}

// manyFindings has an error, and questions and warnings of which every other one is dormant.
func manyFindings(questions, warnings int) *Report {
	path := []finding.Step{{Note: "calls"}, {Note: "calls"}, {Note: "runs the statement"}}
	r := &Report{Findings: []finding.Finding{{Rule: "unchecked-id", Severity: finding.Error, Message: "harm", Path: path}}}
	for i := range questions {
		r.Findings = append(r.Findings, finding.Finding{
			Rule: "undecided", Severity: finding.Warning, Message: fmt.Sprint("question ", i), Entry: "GET /", Path: path, SQL: "SELECT 1",
			Answers: &finding.Answers{Yes: "say so", No: "say not"},
		})
	}
	for i := range warnings {
		r.Findings = append(r.Findings, finding.Finding{
			Rule: "id-only-write", Severity: finding.Warning, Message: fmt.Sprint("write ", i), Table: fmt.Sprint("t", i%15), Dormant: i%2 == 0, Advice: "Add the owner.",
		})
	}
	return r
}

func TestLongReportIsShortened(t *testing.T) {
	for questions := range 30 {
		for _, warnings := range []int{0, 1, 7, 30, 300} {
			r := manyFindings(questions, warnings)
			text := write(t, r, "text")
			if strings.Count(text, "\n") > maxLines || strings.Count(text, "yes:") < min(questions, 12) ||
				strings.Count(text, ": question ") != questions || questions <= 12 && warnings <= 7 && strings.Count(text, ": write ") != warnings {
				t.Fatalf("%d questions and %d warnings:\n%s", questions, warnings, text)
			}
			r.All = true
			if listed := strings.Count(write(t, r, "text"), "Add the owner."); listed != warnings {
				t.Fatalf("%d of %d warnings are given in full on request", listed, warnings)
			}
		}
	}
	testenv.Golden(t, "testdata/counts.text", write(t, manyFindings(1, 100), "text"))
}

func TestLongStatementKeepsItsEnds(t *testing.T) {
	lines := sqlLines("UPDATE docs SET\n" + strings.Repeat("a = 1,\n", 40) + "WHERE id = $1")
	if len(lines) != 17 || lines[8] != "  (26 more lines)" || lines[16] != "| WHERE id = $1" {
		t.Errorf("got %q", lines)
	}
}

func TestCoverageSaysWhatWasNotProved(t *testing.T) {
	stats := Stats{OwnedTables: 1, OwnerColumns: []string{"org_id"}, Statements: 3, Proved: 2, Undecided: 1, UnreadTables: []string{"a", "b"}}
	const want = "Checked 1 owned table (org_id), 0 entry points, 3 statements read, 0 not read. Of 3 accesses, 2 proved, 0 violated, 1 undecided. Could not read the columns of a, b."
	if got := stats.Coverage(); got != want {
		t.Errorf("got %s", got)
	}
}
