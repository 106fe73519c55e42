package lite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// A write that SQLite cannot make in one statement is staged: all that it reads is first put in
// tables, from the database as it was, and only then is anything changed. That is also how
// PostgreSQL runs the writes of a WITH.

func writes(c syntax.CTE) bool {
	_, reads := c.Body.(*syntax.Select)
	return !reads
}

// keep adds a step that stores a query's rows, and returns the name of their table.
func (p *printer) keep(query string) string {
	name := fmt.Sprint("tenantvet_step", len(p.before)+1)
	p.before = append(p.before, "CREATE TABLE "+name+" AS "+query)
	return name
}

func (p *printer) stage(with *syntax.With) {
	for _, c := range with.CTEs {
		var rows string
		switch {
		case writes(c):
			rows = p.stageWrite(c.Body)
		case with.Recursive:
			rows = "WITH " + p.cte(c) + " SELECT * FROM " + Name(c.Name)
		default:
			rows = p.named(c.Body.(*syntax.Select), c.Columns)
		}
		if rows != "" && c.Columns != nil {
			rows = "SELECT * FROM " + renamed(rows, c.Columns)
		}
		if rows != "" {
			p.staged[c.Name] = p.keep(rows)
		}
	}
}

// stageWrite adds the steps of a write, and returns the query of its RETURNING, or "".
func (p *printer) stageWrite(body syntax.Body) string {
	defer func(outer map[syntax.Name]string) { p.replaced = outer }(p.replaced)
	p.replaced = maps.Clone(p.replaced)
	w := p.describe(body)
	if w.with != nil {
		p.stage(w.with)
	}
	switch b := body.(type) {
	case *syntax.Insert:
		return p.stageInsert(b)
	case *syntax.Update:
		return p.stageUpdate(w, b.Set)
	case *syntax.Delete:
		return p.stageDelete(w, b.Targets)
	case *syntax.Merge:
		if b.Returning != nil {
			p.note("the RETURNING of MERGE is left out")
		}
		for _, arm := range Unmerged(b, p.schema.Lookup(b.Table.Schema, b.Table.Name)) {
			p.stageWrite(arm)
		}
	}
	return ""
}

// selection writes the clauses that pick the rows of an UPDATE or DELETE.
func (p *printer) selection(w write) string {
	from := w.from
	if w.table != nil {
		from = append([]syntax.Source{w.table}, from...)
	}
	return list(" FROM ", from, p.source) + p.clause("WHERE", w.where) + p.orderBy(w.order) + p.limit(w.limit, nil)
}

func (p *printer) stageDelete(w write, labels []string) string {
	selection, tables := p.selection(w), []*syntax.Table{w.table}
	if w.table == nil {
		tables = slices.DeleteFunc(Tables(w.from), func(t *syntax.Table) bool { return !slices.Contains(labels, t.Label()) })
	}
	for _, t := range tables {
		rows := p.keep("SELECT " + Name(t.Label()) + ".rowid AS target" + selection)
		p.after = append(p.after, "DELETE FROM "+Name(p.tableName(t))+" WHERE rowid IN (SELECT target FROM "+rows+")")
	}
	return p.returned(w, selection)
}

func (p *printer) stageUpdate(w write, set []syntax.Assignment) string {
	selection, tables := p.selection(w), []*syntax.Table{w.table}
	if w.table == nil {
		tables = Tables(w.from)
	}
	fresh := map[syntax.Name]string{}
	for _, t := range tables {
		var values, copies []string
		for i, a := range set {
			if w.table != nil || Assigned(a, tables, p.schema) == t {
				value := p.stored(t, a.Column, a.Value)
				values = append(values, fmt.Sprintf("%s AS c%d", value, i))
				copies = append(copies, fmt.Sprintf("%s = step.c%d", Name(a.Column), i))
				fresh[syntax.Name{Name: a.Column}], fresh[syntax.Name{Schema: t.Label(), Name: a.Column}] = "("+value+")", "("+value+")"
			}
		}
		if values != nil {
			name := Name(p.tableName(t))
			rows := p.keep("SELECT " + Name(t.Label()) + ".rowid AS target, " + strings.Join(values, ", ") + selection)
			p.after = append(p.after, "UPDATE "+name+" SET "+strings.Join(copies, ", ")+" FROM "+rows+" AS step WHERE "+name+".rowid = step.target")
		}
	}
	maps.Copy(p.replaced, fresh)
	return p.returned(w, selection)
}

// returned writes RETURNING as a query. Stars are spelled out, since some columns have new values.
func (p *printer) returned(w write, selection string) string {
	if w.returning == nil || w.table == nil {
		return ""
	}
	var targets []syntax.Target
	table := p.schema.Lookup(w.table.Schema, w.table.Name)
	for _, t := range w.returning {
		if star, ok := t.Expr.(*syntax.Star); !ok || table == nil || cmp.Or(star.Table, w.table.Label()) != w.table.Label() {
			targets = append(targets, t)
			continue
		}
		for _, column := range table.Columns {
			targets = append(targets, syntax.Target{Expr: &syntax.Column{Table: w.table.Label(), Name: column}})
		}
	}
	return "SELECT " + join(targets, p.target) + selection
}

func (p *printer) stageInsert(b *syntax.Insert) string {
	columns, query := p.insertRows(b)
	table := p.schema.Lookup(b.Table.Schema, b.Table.Name)
	if query == "" || table == nil {
		return p.fail("an INSERT with no values, or into an unknown table, is inside a larger statement")
	}
	// The defaults are spelled out, so that what is returned is what is stored.
	filled, values := slices.Clone(columns), []string{"*"}
	var absent []string
	for _, column := range table.Columns {
		if slices.Contains(columns, column) {
			continue
		}
		if value := p.fresh(table, column); value != "" {
			filled, values = append(filled, column), append(values, value+alias(column))
		} else {
			absent = append(absent, ", NULL"+alias(column))
		}
	}
	rows := p.keep("SELECT " + strings.Join(values, ", ") + " FROM " + renamed(query, columns))
	p.after = append(p.after, p.insert(b, filled, "SELECT * FROM "+rows))
	if b.Conflicts != nil && b.Returning != nil {
		p.note("an upsert inside a larger statement returns the row that it proposes")
	}
	return p.returned(write{table: b.Table, returning: b.Returning}, " FROM (SELECT *"+strings.Join(absent, "")+" FROM "+rows+")"+alias(b.Table.Label()))
}
