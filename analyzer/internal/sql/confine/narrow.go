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
			if limit, _ := limitOf(given, r); !limit.equals(r.ref.Limit) {
				narrowed := *r.ref
				narrowed.Limit = limit
				outputs[i].Narrowed = append(outputs[i].Narrowed, &narrowed)
			}
		}
	}
}

func (l *Limit) equals(other *Limit) bool {
	return l.Op == other.Op && l.Param == other.Param && (l.Op != Pinned || *l.Pin == *other.Pin) &&
		slices.EqualFunc(l.Parts, other.Parts, (*Limit).equals)
}
