package catalog

import "slices"

// Definitions of one name are merged, since most are snapshots of one table or its copies in other dialects.
// Some differences show instead that they are of two databases, where what one guarantees the other need not.

// noteNamesake records in a table another definition that is not just an older or newer form of it.
func (t *table) noteNamesake(other *table) {
	lacks := func(a, b *table) bool {
		return slices.ContainsFunc(b.Columns, func(c *Column) bool {
			return a.Column(c.Name) == nil && !a.removed["column "+c.Name] && a.renamedColumns[c.Name] == ""
		})
	}
	// A history is whole, where a loose file may be out of date.
	whole := t.source.isWhole() && other.source.isWhole()
	if lacks(t, other) && lacks(other, t) || whole && (t.RowSecurity != other.RowSecurity || !slices.Equal(t.PrimaryKey(), other.PrimaryKey())) {
		t.Namesake = other.File
	}
}

// isWhole reports whether a source is a history of SQL files.
func (s *source) isWhole() bool { return s.history && !s.files[0].isGo() }
