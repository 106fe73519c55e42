package confine

import "slices"

// maxWitnesses caps, for one statement, the outputs whose truth is tried as a further condition.
const maxWitnesses = 16

// witnesses works out what an output shows of the rows once the program has found it to be set.
type witnesses struct {
	*judge
	// known is what holds for every row of the result.
	known *facts
	// byRow remembers the answer for the columns of one row, which is the same for all.
	byRow map[*row][]*Ref
	tried int
}

// of returns the references that have matched a row whenever the field is set, each limited by what
// that implies. For a plain column it is nil unless the result can lack the column's row.
func (w *witnesses) of(f field) []*Ref {
	if !f.plain {
		return w.given(f.yes)
	}
	i := slices.IndexFunc(f.alts, func(a alt) bool { return a.kind == columnTerm })
	if i < 0 || w.known.has(f.alts[i].row) || slices.ContainsFunc(f.alts, isSetAnyway) {
		return nil
	}
	r := f.alts[i].row
	if _, ok := w.byRow[r]; !ok {
		w.byRow[r] = w.given(present(r))
	}
	return w.byRow[r]
}

// isSetAnyway reports whether the stand-in for a missing column is something other than zero.
func isSetAnyway(a alt) bool {
	return a.kind != columnTerm && a.kind != nullTerm && (a.kind != literalTerm || !isZero(a.name))
}

func (w *witnesses) given(condition *formula) []*Ref {
	f := w.known.assume(condition)
	refs := w.matched(f)
	if condition == nil || w.tried >= maxWitnesses {
		return refs
	}
	w.tried++
	for _, r := range w.listed {
		if i := slices.Index(refs, r.ref); i >= 0 && f.has(r) && r.table.Owned() {
			// What is proved of a reference is remembered, so it is copied only if it must be.
			if limit, _ := limitOf(f, r); !limit.equals(r.ref.Limit) {
				narrowed := *r.ref
				narrowed.Limit, refs[i] = limit, &narrowed
			}
		}
	}
	return refs
}

func (l *Limit) equals(other *Limit) bool {
	return l.Op == other.Op && l.Param == other.Param && (l.Op != Pinned || *l.Pin == *other.Pin) &&
		slices.EqualFunc(l.Parts, other.Parts, (*Limit).equals)
}
