package engine

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func comparePlaces(a, b finding.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// identify sorts findings, and gives each its fingerprint and the final form of its fault.
func identify(findings []finding.Finding) []finding.Finding {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(comparePlaces(a.Place, b.Place), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Entry, b.Entry), cmp.Compare(a.Message, b.Message))
	})
	seen := map[string]int{}
	for i := range findings {
		f := &findings[i]
		identity := finding.Identity(f.Rule, f.Place, f.Entry, f.Table, syntax.Normalize(f.SQL))
		seen[identity]++
		f.Fingerprint = finding.Digest(identity, seen[identity])
		f.Fault = finding.Digest(cmp.Or(f.Fault, fmt.Sprint(f.Rule, f.Place, f.Message)), 0)
		// Stored fingerprints rest on the text with its holes, so those are elided only now.
		f.SQL = syntax.Elide(f.SQL)
	}
	return findings
}

// addSubjects says of each finding which statements it is about, and how its entry point reaches them.
func (a *auditor) addSubjects(findings []finding.Finding) {
	entries, undecided := map[string][]*Entry{}, a.checker.Undecided()
	for i := range a.Entries {
		entries[a.Entries[i].Name] = append(entries[a.Entries[i].Name], &a.Entries[i])
	}
	for i := range findings {
		f := &findings[i]
		if f.Subjects = slices.Clone(undecided[checker.Hanging{Fault: f.Fault, Entry: f.Entry}]); len(f.Subjects) == 0 {
			f.Subjects = []finding.Subject{{Statement: f.Statement, Table: f.Table, SQL: f.SQL}}
		}
		// Several servers may have a route of one name. The most open of them counts.
		for _, e := range entries[f.Entry] {
			for j := range f.Subjects {
				if signIn, reaches := e.SignIns[f.Subjects[j].Statement]; reaches {
					f.Subjects[j].SignIn = weakest(f.Subjects[j].SignIn, signIn)
				}
			}
			if f.Router == "" || e.Handler == f.Handler {
				f.Router = path.Dir(cmp.Or(e.Registration, e.Handler).File)
			}
		}
	}
}

func (a *auditor) inventory() finding.Inventory {
	all := finding.Inventory{Entries: map[string]bool{}, Functions: map[string]bool{}}
	for _, e := range a.Entries {
		all.Entries[e.Name] = true
	}
	for _, fn := range a.checker.Program.Funcs {
		all.Functions[fn.Place(fn.Pos).QualifiedFunction()] = true
	}
	return all
}
