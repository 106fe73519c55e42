package lite

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func (p *printer) statement(body syntax.Body) []string {
	var main []string
	switch b := body.(type) {
	case *syntax.Select:
		main = []string{p.query(b)}
	case *syntax.Truncate:
		main = each(b.Tables, func(t *syntax.Table) string { return "DELETE FROM " + p.table(t) })
	default:
		if direct := p.direct(body); direct != "" {
			main = []string{direct}
		} else if returned := p.stageWrite(body); returned != "" {
			main = []string{returned}
		}
	}
	p.recordGaps()
	return slices.Concat(p.before, main, p.after)
}

// direct writes a write as one statement, or returns "" if SQLite has no such form.
func (p *printer) direct(body syntax.Body) string {
	w := p.describe(body)
	if w.table == nil || w.with != nil && slices.ContainsFunc(w.with.CTEs, writes) || w.limit != nil || w.multiple ||
		slices.ContainsFunc(w.returning, func(t syntax.Target) bool { return !returnsOwnColumn(t, w) }) {
		return ""
	}
	text := p.with(w.with)
	switch b := body.(type) {
	case *syntax.Insert:
		columns, rows := p.insertRows(b)
		text += p.insert(b, columns, rows)
	case *syntax.Update:
		from := list(" FROM ", b.From, p.source)
		text += "UPDATE " + p.table(b.Table) + " SET " + p.assignments(b.Table, b.Set) + from + p.clause("WHERE", b.Where)
	case *syntax.Delete:
		if b.From != nil {
			return ""
		}
		text += "DELETE FROM " + p.table(b.Table) + p.clause("WHERE", b.Where)
	}
	// SQLite's RETURNING knows no alias.
	return text + list(" RETURNING ", w.returning, func(t syntax.Target) string {
		if column, ok := t.Expr.(*syntax.Column); ok {
			return Name(column.Name) + alias(t.Alias)
		}
		return "*"
	})
}

func returnsOwnColumn(t syntax.Target, w write) bool {
	switch e := t.Expr.(type) {
	case *syntax.Column:
		return e.Table == w.table.Label() || w.from == nil
	case *syntax.Star:
		return e.Table == w.table.Label() || w.from == nil
	}
	return false
}

// write is what INSERT, UPDATE, DELETE and MERGE have in common.
type write struct {
	with      *syntax.With
	table     *syntax.Table
	from      []syntax.Source
	where     syntax.Expr
	order     []syntax.Order
	limit     syntax.Expr
	returning []syntax.Target
	// multiple marks MERGE and MySQL's multi-table forms.
	multiple bool
}

func (p *printer) describe(body syntax.Body) write {
	switch b := body.(type) {
	case *syntax.Insert:
		return write{with: b.With, table: b.Table, returning: b.Returning}
	case *syntax.Update:
		return write{b.With, b.Table, b.From, b.Where, b.OrderBy, b.Limit, b.Returning, b.Table == nil}
	case *syntax.Delete:
		return write{b.With, b.Table, b.From, b.Where, b.OrderBy, b.Limit, b.Returning, b.Table == nil}
	case *syntax.Merge:
		return write{with: b.With, table: b.Table, returning: b.Returning, multiple: true}
	}
	p.fail("this kind of statement cannot be replayed")
	return write{}
}

func (p *printer) assignments(t *syntax.Table, set []syntax.Assignment) string {
	return join(set, func(a syntax.Assignment) string { return Name(a.Column) + " = " + p.stored(t, a.Column, a.Value) })
}

// stored writes a value that goes into a column, where it may be DEFAULT.
func (p *printer) stored(t *syntax.Table, column string, value syntax.Expr) string {
	if syntax.HasHole(column) {
		p.note("a column that the program names at run time is called %s", column)
	}
	literal, constant := value.(*syntax.Literal)
	switch {
	case constant && literal.Kind == syntax.String && p.kinds[column] == List:
		return Quote(ListOf(literal.Value))
	case !constant || literal.Kind != syntax.Default:
		return p.expr(value)
	}
	if table := p.schema.Lookup(t.Schema, t.Name); table != nil && table.Definition != nil {
		if def := table.Definition.Column(column); def != nil {
			return p.defaultOf(def)
		}
	}
	return "NULL"
}

// insertRows returns the columns that an INSERT fills, and the query that supplies them, if any.
func (p *printer) insertRows(b *syntax.Insert) (columns []string, query string) {
	columns = b.Columns
	if b.Select == nil {
		return nil, ""
	}
	if table := p.schema.Lookup(b.Table.Schema, b.Table.Name); columns == nil && table != nil {
		columns = table.Columns
	}
	if b.Select.Values == nil {
		return columns, p.query(b.Select)
	}
	columns = columns[:min(len(columns), len(b.Select.Values[0]))]
	return columns, "VALUES " + join(b.Select.Values, func(row []syntax.Expr) string {
		values := make([]string, min(len(row), len(columns)))
		for i := range values {
			values[i] = p.stored(b.Table, columns[i], row[i])
		}
		return "(" + strings.Join(values, ", ") + ")"
	})
}

func (p *printer) insert(b *syntax.Insert, columns []string, rows string) string {
	verb := "INSERT INTO "
	if b.Replace {
		verb = "REPLACE INTO "
	}
	switch {
	case rows == "":
		rows = "DEFAULT VALUES"
	case b.Conflicts != nil && !strings.HasPrefix(rows, "VALUES"):
		// Without a WHERE, SQLite takes ON CONFLICT for the ON of a join.
		rows = "SELECT * FROM (" + rows + ") WHERE TRUE"
	}
	text := verb + p.table(b.Table) + bracketed(columns) + " " + rows
	for _, c := range b.Conflicts {
		text += " ON CONFLICT"
		if target := ConflictTarget(p.schema.Lookup(b.Table.Schema, b.Table.Name), c); target != nil {
			text += " (" + join(target, p.expr) + ")"
		}
		if c.Set == nil {
			text += " DO NOTHING"
		} else {
			text += " DO UPDATE SET " + p.assignments(b.Table, c.Set) + p.clause("WHERE", c.Where)
		}
	}
	return text
}
