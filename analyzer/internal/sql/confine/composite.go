package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
)

// followCompositeKeys looks for rows that are joined to the goal's on every column of a foreign key that
// has several. No one of those columns need say which row is meant.
func (s *search) followCompositeKeys(g goal) {
	if def := g.row.table.Definition; def == nil || !g.row.table.Owned() ||
		!slices.ContainsFunc(def.ForeignKeys, func(k catalog.ForeignKey) bool { return len(k.Columns) > 1 }) &&
			!slices.ContainsFunc(def.Keys, func(k catalog.Key) bool { return len(k.Columns) > 1 }) {
		return
	}
	for _, column := range s.facts.columns(g.row) {
		for _, other := range s.facts.class(column) {
			if other.kind != columnTerm || other.row == g.row || !other.row.table.Owned() {
				continue
			}
			isParent := g.standing != visible && !g.row.table.AllOwners && s.facts.joinedByKey(g.row, other.row)
			if isParent || g.standing == visible && other.row.ref.Access != Insert && s.facts.joinedByKey(other.row, g.row) {
				s.want(goal{other.row, g.standing})
			}
		}
	}
}

// joinedByKey reports whether a composite foreign key of the child points at the parent.
func (f *facts) joinedByKey(child, parent *row) bool {
	from, to := child.table.Definition, parent.table.Definition
	return from != nil && to != nil && slices.ContainsFunc(from.ForeignKeys, func(k catalog.ForeignKey) bool {
		joined := k.Table == to.Key && len(k.Columns) > 1 && len(k.Columns) == len(k.RefColumns)
		for i := 0; joined && i < len(k.Columns); i++ {
			joined = slices.Contains(f.class(term{kind: columnTerm, row: child, name: k.Columns[i]}), term{kind: columnTerm, row: parent, name: k.RefColumns[i]})
		}
		return joined
	})
}
