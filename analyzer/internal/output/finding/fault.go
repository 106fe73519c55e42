package finding

import (
	"cmp"
	"slices"
)

// EditAt is where people are shown the finding's fault: at its cause, if that is known.
func (f *Finding) EditAt() Place {
	if f.Cause != nil && f.Cause.File != "" {
		return f.Cause.Place
	}
	return f.Place
}

// IsQuestion reports whether the finding asks something, and accuses nothing.
func (f *Finding) IsQuestion() bool { return f.Answers != nil }

// urgency is lowest for what should be read first.
func (f *Finding) urgency() int {
	switch {
	case f.Severity == Error:
		return 0
	case f.IsQuestion():
		return 1
	case !f.Dormant:
		return 2
	}
	return 3
}

// ByUrgency is Faults in the order for a reader: errors, questions, warnings, and dormant warnings.
func ByUrgency(findings []Finding) [][]Finding {
	faults := Faults(findings)
	slices.SortStableFunc(faults, func(a, b []Finding) int { return cmp.Compare(a[0].urgency(), b[0].urgency()) })
	return faults
}

// Entries returns the routes and tools of some findings, each once.
func Entries(findings []Finding) (entries []string) {
	seen := map[string]bool{"": true}
	for _, f := range findings {
		if !seen[f.Entry] {
			seen[f.Entry], entries = true, append(entries, f.Entry)
		}
	}
	return entries
}

// OtherStatements returns a finding for each statement of a fault but the first.
func OtherStatements(fault []Finding) (others []Finding) {
	seen := map[Place]bool{}
	for i, f := range fault {
		at := cmp.Or(f.Statement, f.Place)
		if i > 0 && !seen[at] && !f.IsQuestion() {
			others = append(others, f)
		}
		seen[at] = true
	}
	return others
}
