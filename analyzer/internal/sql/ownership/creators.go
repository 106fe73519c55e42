package ownership

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
)

// onlyRecordsCreator reports whether a column says who made a row, and not whose it is. It may be empty,
// other columns name owners, and the program does not treat it as one.
func (o *ownerSearch) onlyRecordsCreator(t *Table, column string) bool {
	if !conventions.Creator.Lists(o.personWord(t, column)) || t.compared[column] == Principal {
		return false
	}
	if t.compared[column] == Nothing && o.hasHolders && (t.optional(column) || o.isBoilerplate(t, column)) {
		return true
	}
	if c := t.column(column); t.compared[column] == Nothing && c != nil && !c.NotNull && slices.ContainsFunc(t.Columns, conventions.Editor.Matches) {
		// The pair is a record of who made and last changed the row.
		return true
	}
	return t.optional(column) && o.schema.HasTenants()
}

// isBoilerplate recognises a nullable column that most tables have, as from a struct that all models embed.
func (o *ownerSearch) isBoilerplate(t *Table, column string) bool {
	const fewest = 4
	having := 0
	for _, other := range o.schema.Tables {
		if c := other.column(column); c != nil && !c.NotNull {
			having++
		}
	}
	c := t.column(column)
	return c != nil && !c.NotNull && having >= fewest && having*2 >= len(o.schema.Tables)
}

func (o *ownerSearch) findHolders() bool {
	return slices.ContainsFunc(o.schema.Tables, func(t *Table) bool {
		return !t.global && !t.holdsCredentials() && slices.ContainsFunc(t.Columns, func(c string) bool {
			return ownerWord(c, conventions.Tenant) != "" || conventions.Holder.Lists(o.personWord(t, c))
		})
	})
}

// markCompared keeps what the program compares each column with.
func (s *Schema) markCompared(learned []Learned) {
	for _, l := range learned {
		s.Table(l.Table).compare(l.Column, l.Compared)
	}
}

func (t *Table) compare(column string, with Comparand) {
	if t != nil && with > t.compared[column] {
		t.compared[column] = with
	}
}
