package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// ownerParams adds the parameters that a filter compares with an owner column.
func (l *RowFilter) ownerParams(params []int) []int {
	if l.Op == Keyed && l.Predicate.Role == Owner && l.Predicate.Param != NoParam && !slices.Contains(params, l.Predicate.Param) {
		params = append(params, l.Predicate.Param)
	}
	for _, part := range l.Parts {
		params = part.ownerParams(params)
	}
	return params
}

// withOwnersSet opens each arm that asks only that one of the owners is given. It always is where it confines.
func (l *RowFilter) withOwnersSet(owners []int) *RowFilter {
	if l.Op == IfSet && !l.matchesLiteral && slices.Contains(owners, l.Param) {
		return &RowFilter{Op: Open}
	}
	if !l.contains(IfSet) || l.Parts == nil {
		return l
	}
	parts := make([]*RowFilter, len(l.Parts))
	for i, part := range l.Parts {
		parts[i] = part.withOwnersSet(owners)
	}
	if l.Op == All {
		return all(parts)
	}
	return anyOf(parts)
}

// switches returns the tests of parameters that hold in every case and pass the test.
func (f *facts) switches(keep func(*RowFilter) bool) (found []*RowFilter) {
	for ; f != nil; f = f.below {
		for _, l := range f.filters {
			if (l.Op == IfSet || l.Op == IfZero) && keep(l) {
				found = append(found, l)
			}
		}
	}
	return found
}

// addSwitches limits a routine's statements by the flags, and the absent owners, that lead to them.
// Tests of other arguments are left out, as they are from WHERE.
func (j *judge) addSwitches(facts map[*row]*facts) {
	var owners []int
	for _, r := range j.listed {
		owners = r.ref.Filter.ownerParams(owners)
	}
	for _, r := range j.listed {
		if r.ref.Routine == "" || r.inexact {
			continue
		}
		r.ref.Filter = all(append([]*RowFilter{r.ref.Filter}, facts[r].switches(func(l *RowFilter) bool {
			return slices.Contains(j.flags, l.Param) || l.Op == IfZero && slices.Contains(owners, l.Param)
		})...))
	}
}

// guardingTrigger returns the name of a trigger that may refuse a value which ties a row to another or moves it, or "".
func guardingTrigger(ref *Ref, column string) string {
	if ref.Table.Definition == nil || ref.Access == Insert && ref.Table.Role(column) == ownership.Owner {
		return ""
	}
	for _, t := range ref.Table.Definition.Triggers {
		if slices.Contains(t.Events, gates[ref.Access].command) && slices.Contains(t.Guards, column) {
			return t.Name
		}
	}
	return ""
}
