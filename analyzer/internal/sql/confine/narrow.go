package confine

import "slices"

// maxNarrowings caps, for one statement, the outputs whose truth is tried as a further condition.
const maxNarrowings = 16

// narrow works out what each computed output says of the rows where it is true. The references must
// have their own limits by then.
func (j *judge) narrow(outputs []Output, fields []field, known *facts) {
	tried := 0
	for i, f := range fields {
		if f.plain || f.yes == nil || tried == maxNarrowings {
			continue
		}
		tried++
		given := known.assume(f.yes)
		for _, r := range j.listed {
			if !given.has(r) || !r.table.Owned() || r.ref.Access == Insert {
				continue
			}
			if filter, _ := filterOf(given, r); !filter.equals(r.ref.Filter) {
				narrowed := *r.ref
				narrowed.Filter = filter
				outputs[i].Narrowed = append(outputs[i].Narrowed, &narrowed)
			}
		}
	}
}

func (l *RowFilter) equals(other *RowFilter) bool {
	return l.Op == other.Op && l.Param == other.Param && (l.Op != Keyed || *l.Predicate == *other.Predicate) &&
		slices.EqualFunc(l.Parts, other.Parts, (*RowFilter).equals)
}
