package audit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
)

func place(at finding.Place) string { return fmt.Sprintf("%s:%d", at.File, at.Line) }

// printer keeps its first error for Flush.
type printer struct{ *bufio.Writer }

func (p printer) line(format string, args ...any) {
	_, _ = p.WriteString(report.Harmless(fmt.Sprintf(format, args...)) + "\n")
}

func section[T any](p printer, title string, items []T, write func(T)) {
	p.line("%s (%d)", title, len(items))
	for _, item := range items {
		write(item)
	}
	p.line("")
}

// Text writes one screen for a person, and on request the lists behind it, which suit grep too.
func (a *Audit) Text(w io.Writer) error {
	p := printer{bufio.NewWriter(w)}
	if a.summary(p); a.All {
		p.line("")
		a.lists(p)
	} else {
		p.line("For more: -all lists everything, -format=html draws it, and tenantvet why ROUTE explains one route.")
	}
	p.line("%s", a.Stats.Coverage())
	return p.Flush()
}

func (a *Audit) lists(p printer) {
	section(p, "Tables", a.Tables, func(t Table) { p.line("  %s: %s, since %s", t.Name, t.Ownership(), t.Why) })
	section(p, "SQL that could not be read", a.Unreadable, func(s Statement) { p.line("  %s  %s: %s", place(s.Place), s.Problem, s.SQL) })
	section(p, "Answers to the questions", a.Questions, func(q finding.Finding) {
		p.line("  %s  %s", place(q.EditAt()), q.Message)
		p.line("      yes: %s", q.Answers.Yes)
		p.line("      no:  %s", q.Answers.No)
	})
	section(p, "Tables with row security but no FORCE", a.Unforced, func(name string) { p.line("  %s", name) })
	section(p, "Directives", a.Suppressions, func(s Suppression) {
		p.line("  %s  %s", place(s.Place), s.Directive())
		p.line("      %s", strings.TrimPrefix(s.Reason+"; "+s.Effect(), "; "))
	})
	section(p, "nolint comments that hide a finding", a.Nolints, func(n Nolint) {
		p.line("  %s:%d  %s  hides %s", n.File, n.Line, n.Comment, strings.Join(n.Rules, ", "))
	})
	section(p, "Entry points", a.Entries, func(e Entry) {
		if p.line("  %s  %s", e.Name, place(e.Handler)); e.Unregistered {
			p.line("      its registration was not found")
		}
		for _, access := range worstFirst(e.Accesses) {
			p.line("      %s", access)
		}
	})
	section(p, "Statements", a.Statements, func(s Statement) {
		p.line("  %s  %s", place(s.Place), s.SQL)
		for _, v := range s.Verdicts {
			p.line("      %s", v)
		}
	})
}

// Ownership says in a few words who owns the table.
func (t Table) Ownership() string {
	switch {
	case len(t.Owners) > 0:
		return "owned by " + strings.Join(t.Owners, ", ")
	case t.Parent != "":
		return "owned through " + t.Via + " by " + t.Parent
	}
	return "global"
}

// Directive spells the directive without its reason and expiry.
func (s Suppression) Directive() string {
	return strings.TrimSpace(string(s.Kind) + " " + strings.Join(s.Names, ","))
}

// Effect says what the directive hides, and for how long.
func (s Suppression) Effect() string {
	if s.Problem != "" {
		return "no effect: " + s.Problem
	}
	until := "until " + cmp.Or(s.Until, "it is removed")
	if s.Hides == nil {
		return "holds " + until
	}
	return "hides " + naming.Count(*s.Hides, "path") + " " + until
}
