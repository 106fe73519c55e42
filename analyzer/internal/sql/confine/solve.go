package confine

import "slices"

// Trying the arms of one disjunction inside those of another can take exponential time, so both
// ways of doing that are capped for each row.
const (
	// maxNestedChoices caps the disjunctions that are tried inside the arms of one beside them.
	maxNestedChoices = 256
	// maxNested caps the arms of disjunctions that are not at the top.
	maxNested = 4096
)

// effort counts towards the caps.
type effort struct{ nestedChoices, nested int }

// origin is where a search starts: a row, or one owner column of it.
type origin struct {
	row    *row
	column string
}

// solver turns what is known into the RowFilter of one row.
type solver struct {
	start  origin
	barred []*row
	*effort
}

// filterOf returns the row's filter, and the search that needed no choice between arms.
func filterOf(f *facts, r *row) (*RowFilter, *search) {
	filter, s := solver{start: origin{row: r}, effort: &effort{}}.solve(f)
	return filter.withOwnersSet(filter.ownerParams(nil)), s
}

func (v solver) solve(f *facts) (*RowFilter, *search) {
	s := explore(f, v.start, v.barred)
	if f.impossible {
		return &RowFilter{Op: Any}, s
	}
	parts := v.found(s, &search{}, nil)
	var choices []*formula
	for layer := f; layer != nil; layer = layer.below {
		choices = append(choices, layer.choices...)
		if slices.Contains(layer.filters, unreadable.filter) {
			parts = append(parts, unreadable.filter)
		}
	}
	for _, choice := range choices {
		parts = append(parts, v.split(s, choice, choices, nil))
	}
	return all(parts), s
}

// found returns the limits that a search gives and the one before it did not.
func (v solver) found(s, before *search, parts []*RowFilter) []*RowFilter {
	for _, predicate := range s.predicates {
		if !slices.Contains(before.predicates, predicate) {
			parts = append(parts, &RowFilter{Op: Keyed, Predicate: &predicate})
		}
	}
	for _, param := range s.tested {
		if !slices.Contains(before.tested, param) {
			parts = append(parts, &RowFilter{Op: Tested, Param: param})
		}
	}
	if s.unknown && !before.unknown {
		parts = append(parts, unreadable.filter)
	}
	for _, r := range s.required {
		if !slices.Contains(before.required, r) {
			parts = append(parts, v.everyOwner(s.facts, r))
		}
	}
	return parts
}

func (v solver) everyOwner(f *facts, r *row) *RowFilter {
	if v.nestedChoices++; v.nestedChoices > maxNestedChoices {
		return unreadable.filter
	}
	every := &RowFilter{Op: Any}
	for _, column := range r.table.Owners {
		filter, _ := solver{origin{r, column}, append(slices.Clip(v.barred), r), v.effort}.solve(f)
		if filter.Op == Open {
			return filter
		}
		every.Parts = append(every.Parts, filter)
	}
	return every
}

// split tries each arm of a disjunction. Those in pending hold too, and those in taken are being split.
func (v solver) split(before *search, choice *formula, pending, taken []*formula) *RowFilter {
	taken = append(slices.Clip(taken), choice)
	if len(taken) > 1 {
		if v.nested += len(choice.parts); v.nested > maxNested {
			return unreadable.filter
		}
	}
	var arms []*RowFilter
	for _, arm := range choice.parts {
		if f := before.facts.assume(arm); !f.impossible {
			arms = append(arms, v.within(before, f, pending, taken))
		}
	}
	return anyOf(arms)
}

// within returns what one arm adds to the filter.
func (v solver) within(before *search, f *facts, pending, taken []*formula) *RowFilter {
	parts := slices.Clone(f.filters)
	if len(f.equals)+len(f.marks)+len(f.choices) == 0 {
		return all(parts)
	}
	s := before.extend(f, v.start, v.barred)
	parts = v.found(s, before, parts)
	both := slices.Concat(pending, f.choices)
	for _, choice := range f.choices {
		parts = append(parts, v.split(s, choice, both, taken))
	}
	// Rows that are already held to one owner are not worth the cost of a roundabout second way.
	reached := s.beyond(before)
	if reached == nil || slices.ContainsFunc(s.predicates, func(p KeyPredicate) bool { return p.Role == Owner && p.Param >= 0 && !p.Many }) {
		return all(parts)
	}
	for _, choice := range pending {
		if slices.Contains(taken, choice) || !choice.mentions(reached, map[*formula]bool{}) {
			continue
		}
		if v.nestedChoices++; v.nestedChoices > maxNestedChoices {
			return all(append(parts, unreadable.filter))
		}
		parts = append(parts, v.split(s, choice, both, taken))
	}
	return all(parts)
}

// beyond returns a test for the columns that this search reached and the one before it did not,
// or nil if there are none.
func (s *search) beyond(before *search) func(term) bool {
	if len(s.goals) == len(before.goals) && len(s.tied) == len(before.tied) {
		return nil
	}
	rows := map[*row]bool{}
	for _, g := range s.goals {
		if !before.queued[g] {
			rows[g.row] = true
		}
	}
	for t := range s.tied {
		if _, old := before.tied[t]; !old && t.kind == columnTerm {
			rows[t.row] = true
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return func(t term) bool { return t.kind == columnTerm && rows[t.row] }
}

func all(parts []*RowFilter) *RowFilter {
	var kept []*RowFilter
	for _, p := range parts {
		switch {
		case p.Op == Any && len(p.Parts) == 0:
			return p
		case p.Op == All:
			kept = append(kept, p.Parts...)
		case p.Op != Open && (p.Op == Keyed || !slices.Contains(kept, p)):
			kept = append(kept, p)
		}
	}
	switch len(kept) {
	case 0:
		return &RowFilter{Op: Open}
	case 1:
		return kept[0]
	}
	return &RowFilter{Op: All, Parts: kept}
}

// anyOf drops a disjunction that has no bearing on ownership, such as an optional filter on data.
func anyOf(parts []*RowFilter) *RowFilter {
	joined := &RowFilter{Op: Any}
	for _, p := range parts {
		if p.Op == Any {
			joined.Parts = append(joined.Parts, p.Parts...)
		} else {
			joined.Parts = append(joined.Parts, p)
		}
	}
	open := slices.ContainsFunc(joined.Parts, func(p *RowFilter) bool { return p.Op == Open })
	switch {
	case len(joined.Parts) == 0:
		return joined
	case len(joined.Parts) == 1 && joined.Parts[0].Op != IfZero && joined.Parts[0].Op != IfSet:
		return joined.Parts[0]
	case joined.contains(Keyed) || !open && (joined.contains(Unknown) || joined.contains(Tested)):
		return joined
	}
	return &RowFilter{Op: Open}
}

func (l *RowFilter) contains(op Op) bool {
	return l.Op == op || slices.ContainsFunc(l.Parts, func(p *RowFilter) bool { return p.contains(op) })
}

// Confines reports whether every row satisfies a leaf that passes the test. A leaf is any filter but
// All and Any.
func (l *RowFilter) Confines(leaf func(*RowFilter) bool) bool {
	switch l.Op {
	case All:
		return slices.ContainsFunc(l.Parts, func(p *RowFilter) bool { return p.Confines(leaf) })
	case Any:
		return !slices.ContainsFunc(l.Parts, func(p *RowFilter) bool { return !p.Confines(leaf) })
	}
	return leaf(l)
}
