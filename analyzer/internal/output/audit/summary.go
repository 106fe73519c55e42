package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
)

// The bounds that keep a summary to one screen.
const (
	screenWidth  = 110
	maxOwners    = 5
	ownerLines   = 2
	globalLines  = 6
	maxQuestions = 10
)

// summary writes what to look over first.
func (a *Audit) summary(p printer) {
	owners, global := map[string][]string{}, []string{}
	for _, t := range a.Tables {
		if owner := a.ownerOf(t); owner == "" {
			global = append(global, t.Name)
		} else {
			owners[owner] = append(owners[owner], t.Name)
		}
	}
	columns := slices.SortedFunc(maps.Keys(owners), func(x, y string) int { return cmp.Or(len(owners[y])-len(owners[x]), cmp.Compare(x, y)) })
	p.line("Owners")
	for i, column := range columns {
		if i == maxOwners && len(columns) > maxOwners+1 {
			p.list("  and ", columns[i:], 1, "owner")
			break
		}
		p.list(fmt.Sprintf("  %s (%d): ", column, len(owners[column])), owners[column], ownerLines, "table")
	}
	p.line("")
	p.line("Global tables, whose rows are not checked (%d)", len(global))
	p.list("  ", global, globalLines, "table")
	p.line("")
	counts := count(a.Entries...)
	p.line("Accesses (%d): %d proved, %d violated, %d undecided", counts.Total(), counts.Proved, counts.Violated, counts.Undecided)
	p.line("")
	var questions []string
	for _, q := range a.Questions {
		questions = append(questions, place(q.EditAt())+"  "+q.Message)
	}
	p.line("Questions (%d)", len(questions))
	for _, text := range report.Few(questions, maxQuestions, "question") {
		p.line("  %s", text)
	}
	p.line("")
	p.line("Also to review: %s not read, %s with row security but no FORCE, %s, %s.", naming.Count(len(a.Unreadable), "statement"),
		naming.Count(len(a.Unforced), "table"), naming.Count(len(a.Suppressions), "directive"), naming.Count(len(a.Nolints), "nolint comment"))
}

// ownerOf returns the owner column of a table, or that of its nearest ancestor with one.
func (a *Audit) ownerOf(t Table) string {
	for range a.Tables {
		parent := slices.IndexFunc(a.Tables, func(other Table) bool { return other.Name == t.Parent })
		switch {
		case t.root:
			return t.Name + "." + t.Owners[0]
		case len(t.Owners) > 0:
			return t.Owners[0]
		case parent < 0:
			return ""
		}
		t = a.Tables[parent]
	}
	return ""
}

// list wraps names over at most so many lines, and counts those that do not fit.
func (p printer) list(start string, names []string, lines int, noun string) {
	for line := start; len(names) > 0; line = "    " {
		n := 1
		for n < len(names) && len(line)+len(strings.Join(names[:n+1], ", ")) < screenWidth {
			n++
		}
		if lines--; lines == 0 || n == len(names) {
			p.line("%s%s", line, strings.Join(report.Few(names, n, noun), ", "))
			return
		}
		p.line("%s%s,", line, strings.Join(names[:n], ", "))
		names = names[n:]
	}
}
