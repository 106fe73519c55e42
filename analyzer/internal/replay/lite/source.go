package lite

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func (p *printer) source(source syntax.Source) string {
	switch s := source.(type) {
	case *syntax.Table:
		if staged, ok := p.staged[s.Name]; ok && s.Schema == "" {
			return staged + " AS " + Name(s.Label())
		}
		return p.table(s)
	case *syntax.Derived:
		if s.Lateral {
			return p.lateral(s)
		}
		return renamed(p.named(s.Select, s.Columns), s.Columns) + alias(s.Alias)
	case *syntax.TableFunc:
		return p.tableFunc(s)
	case *syntax.Join:
		return p.joined(s)
	}
	return p.fail("an item of FROM is not understood")
}

func alias(name string) string {
	if name == "" {
		return ""
	}
	return " AS " + Name(name)
}

// renamed brackets a query, and gives its columns names if there are any.
func renamed(query string, columns []string) string {
	if len(columns) == 0 {
		return "(" + query + ")"
	}
	return "(WITH renamed" + bracketed(columns) + " AS (" + query + ") SELECT * FROM renamed)"
}

func (p *printer) table(t *syntax.Table) string {
	if t.Hole {
		return p.fail("the name of a table is only known at run time")
	}
	name := p.tableName(t)
	if t.Label() == name {
		return Name(name)
	}
	return Name(name) + alias(t.Label())
}

func (p *printer) tableName(t *syntax.Table) string {
	if known := p.schema.Lookup(t.Schema, t.Name); known != nil {
		return known.Name
	}
	return t.Name
}

func (p *printer) joined(j *syntax.Join) string {
	text := p.source(j.Left)
	if j.Natural {
		text += " NATURAL"
	}
	if j.Kind != syntax.InnerJoin && j.Kind != syntax.CrossJoin {
		text += " " + strings.ToUpper(string(j.Kind))
	}
	right := p.source(j.Right)
	if _, nested := j.Right.(*syntax.Join); nested {
		right = "(" + right + ")"
	}
	if text += " JOIN " + right + p.clause("ON", j.On); len(j.Using) > 0 {
		text += " USING" + bracketed(j.Using)
	}
	if j.Alias != "" {
		return "(" + text + ")" + alias(j.Alias)
	}
	return text
}

// lateral packs the rows into JSON, since only a table-valued function sees the items before it.
func (p *printer) lateral(d *syntax.Derived) string {
	first := d.Select
	for first.Left != nil {
		first = first.Left
	}
	names := each(first.Targets, syntax.Target.OutputName)
	if first.Values != nil {
		names = make([]string, len(first.Values[0]))
	}
	copy(names, d.Columns)
	slots := make([]string, len(names))
	for i := range names {
		if first.Values == nil && isStar(first.Targets[i]) {
			return p.fail("a LATERAL subquery selects *")
		}
		slots[i] = fmt.Sprint("c", i)
	}
	rows := "(WITH packed" + bracketed(slots) + " AS (" + p.named(d.Select, d.Columns) + ") SELECT json_group_array(json_array(" + Names(slots) + ")) FROM packed)"
	for i, name := range names {
		p.replace(d.Alias, name, fmt.Sprintf("json_extract(%s.value, '$[%d]')", Name(d.Alias), i))
	}
	return "json_each(" + rows + ")" + alias(d.Alias)
}

func isStar(t syntax.Target) bool {
	_, star := t.Expr.(*syntax.Star)
	return star
}

// replace makes a column of a source stand for other text, by its bare name too if no table has that.
func (p *printer) replace(label, column, text string) {
	p.replaced[syntax.Name{Schema: label, Name: column}] = text
	if _, taken := p.kinds[column]; !taken {
		p.replaced[syntax.Name{Name: column}] = text
	}
}

// Unnested returns the lists whose items are the rows of a function in FROM, and the name of each column.
func Unnested(f *syntax.TableFunc) (lists []syntax.Expr, columns []string) {
	for _, e := range f.Calls {
		call, ok := e.(*syntax.Call)
		if !ok || call.Name != "unnest" && call.Name != "json_each" && !strings.Contains(call.Name, "_array_elements") || len(call.Args) == 0 {
			return nil, nil
		}
		if lists = append(lists, call.Args...); call.Name == "unnest" {
			columns = append(columns, cmp.Or(f.Alias, call.Name))
		}
	}
	for len(columns) < max(len(lists), len(f.Columns)) {
		columns = append(columns, "value")
	}
	copy(columns, f.Columns)
	return lists, columns
}

func (p *printer) tableFunc(f *syntax.TableFunc) string {
	lists, columns := Unnested(f)
	label := cmp.Or(f.Alias, "unnest")
	switch {
	case lists == nil:
		name := "a function"
		if call, ok := f.Calls[0].(*syntax.Call); ok {
			name = call.Name + "()"
		}
		return p.fail("SQLite has nothing like %s in FROM", name)
	case len(lists) == 1 && usesColumn(lists[0]):
		text := "json_each(" + p.expr(lists[0]) + ")" + alias(label)
		p.replace(label, label, Name(label)+".value")
		p.replace(label, columns[0], Name(label)+".value")
		if len(columns) > 1 {
			p.replace(label, columns[1], "("+Name(label)+".key + 1)")
		}
		return text
	}
	values := []string{"value"}
	for _, other := range lists[1:] {
		values = append(values, p.operand(other)+" ->> key")
	}
	// A column past the lists is that of WITH ORDINALITY.
	if len(columns) > len(lists) {
		values = append(values, "key + 1")
	}
	return renamed("SELECT "+strings.Join(values, ", ")+" FROM json_each("+p.expr(lists[0])+")", columns) + alias(label)
}

func usesColumn(e syntax.Expr) (uses bool) {
	syntax.Walk(e, func(n syntax.Node) bool {
		_, column := n.(*syntax.Column)
		uses = uses || column
		return !uses
	})
	return uses
}
