package baseline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Match is how findings stand to a baseline.
type Match struct {
	// New holds the findings that are not accepted, or not for all of their statements.
	New []finding.Finding
	// Live holds the entries that accept something, as they would be written today, and Fixed the rest.
	Live, Fixed Baseline
	// Outdated says that some of the entries that accept something are of version 1.
	Outdated bool

	// lacking holds the entries that it would take to accept each of New, by its fingerprint.
	lacking map[string]Baseline
}

// Lacking returns the entries that would accept some of the new findings.
func (m Match) Lacking(findings []finding.Finding) (entries Baseline) {
	for _, f := range findings {
		entries = append(entries, m.lacking[f.Fingerprint]...)
	}
	return entries
}

// candidate is one statement of a finding, with the entry that would be written for it.
type candidate struct {
	Entry
	of *finding.Finding
	// sql is normalized.
	sql      string
	accepted bool
}

func candidatesOf(f *finding.Finding) (candidates []*candidate) {
	at := f.Place
	if f.Entry != "" && f.Handler.File != "" {
		at = f.Handler
	}
	for _, s := range f.Subjects {
		sql := syntax.Normalize(s.SQL)
		candidates = append(candidates, &candidate{of: f, sql: sql, Entry: Entry{
			File: at.File, Function: at.Function, Rule: f.Rule, Severity: f.Severity, Entry: f.Entry, Router: f.Router,
			SignIn: s.SignIn, Table: s.Table, Statement: finding.Digest(sql, 0),
		}})
	}
	return candidates
}

// Of returns the baseline that accepts just these findings.
func Of(findings []finding.Finding) (b Baseline) {
	for i := range findings {
		for _, c := range candidatesOf(&findings[i]) {
			b = append(b, c.Entry)
		}
	}
	return b
}

// likeness is one way in which an entry and a finding can be at the same place.
type likeness struct {
	// key must be equal for both. It is empty where this way does not apply.
	key func(Entry) string
	// renamed, if set, says whether the program no longer has the name that the key leaves out.
	renamed func(Entry, finding.Inventory) bool
}

// likenesses go from the closest to the loosest, so that no entry is taken from the finding that it was written for.
var likenesses = []likeness{
	{key: func(e Entry) string { return e.Entry + "\n" + e.place().QualifiedFunction() }},
	// The route has another handler.
	{key: func(e Entry) string { return e.Entry }},
	// The handler has another route.
	{key: func(e Entry) string { return e.ifRouted(e.place().QualifiedFunction()) }, renamed: lacksEntry},
	// The route has another prefix, and the handler another name.
	{
		key:     func(e Entry) string { return e.ifRouted(path.Dir(e.File) + " " + lastSegment(e.Entry)) },
		renamed: func(e Entry, now finding.Inventory) bool { return lacksEntry(e, now) && lacksFunction(e, now) },
	},
	// The function around a statement has another name.
	{
		key: func(e Entry) string {
			if e.Entry != "" || path.Ext(e.File) != ".go" {
				return ""
			}
			return path.Dir(e.File)
		},
		renamed: lacksFunction,
	},
}

func lacksEntry(e Entry, now finding.Inventory) bool { return !now.Entries[e.Entry] }

func lacksFunction(e Entry, now finding.Inventory) bool {
	return !now.Functions[e.place().QualifiedFunction()]
}

func (e Entry) place() finding.Place { return finding.Place{File: e.File, Function: e.Function} }

// ifRouted returns the key with the entry point's method or kind, which no renaming changes.
func (e Entry) ifRouted(key string) string {
	if e.Entry == "" {
		return ""
	}
	if method, _, found := strings.Cut(e.Entry, " "); found {
		return method + " " + key
	}
	return " " + key
}

// lastSegment is empty for an entry point that has no path.
func lastSegment(entry string) string {
	if i := strings.LastIndexByte(strings.TrimSuffix(entry, "/"), '/'); i >= 0 {
		return entry[i:]
	}
	return ""
}

// accepts reports whether a candidate in the entry's place is the same fault, and no worse.
func (e Entry) accepts(c *candidate, sameRule bool) bool {
	if c.accepted || e.Severity == finding.Warning && c.Severity == finding.Error || c.SignIn.Weaker(e.SignIn) {
		return false
	}
	if e.Rule != c.Rule && (sameRule || !e.mayHaveBecome(c)) {
		return false
	}
	if e.isVersion1() {
		return e.fingerprints(c.sql)
	}
	return e.Statement == c.Statement && e.Table == c.Table
}

// mayHaveBecome reports whether the entry's finding can now be one of another rule. What was accepted as
// a fault is accepted as a question too.
func (e Entry) mayHaveBecome(c *candidate) bool {
	return e.Entry != "" && (c.of.IsQuestion() && (e.Severity == finding.Error || e.isVersion1()) || e.isVersion1() && crossesInVersion1(e.Rule) && crossesInVersion1(c.Rule))
}

// Match pairs findings with entries. An entry accepts one statement of one finding, so a copy of an old
// fault is new, and so is a warning that has become an error, or a route that has lost its sign-in.
func (b Baseline) Match(findings []finding.Finding, now finding.Inventory) Match {
	var candidates []*candidate
	for i := range findings {
		candidates = append(candidates, candidatesOf(&findings[i])...)
	}
	paired := b.pair(candidates, now)
	match := Match{lacking: map[string]Baseline{}}
	for i, entry := range b {
		if paired[i] == nil {
			match.Fixed = append(match.Fixed, entry)
			continue
		}
		accepted := []*candidate{paired[i]}
		if entry.isVersion1() {
			accepted, match.Outdated = append(accepted, acceptUnreported(paired[i], candidates)...), true
		}
		for _, c := range accepted {
			c.Note = entry.Note
			match.Live = append(match.Live, c.Entry)
		}
	}
	var last *finding.Finding
	for _, c := range slices.DeleteFunc(candidates, func(c *candidate) bool { return c.accepted }) {
		if c.of != last {
			last, match.New = c.of, append(match.New, *c.of)
		}
		match.lacking[c.of.Fingerprint] = append(match.lacking[c.of.Fingerprint], c.Entry)
	}
	return match
}

// pair returns what each entry accepts, or nil.
func (b Baseline) pair(candidates []*candidate, now finding.Inventory) []*candidate {
	paired := make([]*candidate, len(b))
	for n, like := range likenesses {
		byKey := map[string][]*candidate{}
		for _, c := range candidates {
			if key := like.key(c.Entry); key != "" && !c.accepted {
				byKey[key] = append(byKey[key], c)
			}
		}
		for _, sameRule := range []bool{true, false} {
			for i, e := range b {
				if paired[i] != nil || like.renamed != nil && !like.renamed(e, now) {
					continue
				}
				for _, c := range byKey[like.key(e)] {
					// A host that sees one server of several cannot tell that another's route is gone.
					if (n == 0 || cmp.Or(e.Router, c.Router) == c.Router) && e.accepts(c, sameRule) {
						paired[i], c.accepted = c, true
						break
					}
				}
			}
		}
	}
	return paired
}
