package lite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Table is a table to build.
type Table struct {
	*ownership.Table
	// Extra holds the columns that a statement names and the schema lacks.
	Extra []string
	// Targets are the keys that upserts conflict on, which need a unique index each.
	Targets [][]syntax.Expr
	// Omitted holds the columns that an INSERT leaves out though they need a value, as when a trigger fills them.
	Omitted []string
	// Deleted says that the statement deletes from the table.
	Deleted bool
}

// AllColumns returns the columns in the order in which they are built.
func (t *Table) AllColumns() []string { return slices.Concat(t.Columns, t.Extra) }

// Column returns the definition of a column, which is empty if there is none.
func (t *Table) Column(name string) *catalog.Column {
	if t.Definition != nil {
		if def := t.Definition.Column(name); def != nil {
			return def
		}
	}
	return &catalog.Column{Name: name}
}

// Checks returns the table's CHECK constraints.
func (t *Table) Checks() []catalog.Check {
	if t.Definition == nil {
		return nil
	}
	return t.Definition.Checks
}

// CheckName is the name under which SQLite reports the CHECK constraint with an index.
func (t *Table) CheckName(index int) string { return fmt.Sprintf("%s_check%d", t.Name, index+1) }

var declaredTypes = map[Kind]string{
	Text: " TEXT", Real: " NUMERIC", Integer: " INTEGER", Interval: " NUMERIC", Bool: " BOOLEAN", Time: " DATETIME", JSON: " TEXT", List: " TEXT",
}

// Create returns the statements that build a table among others, without the checks that skip
// names. It also says what of the definition it left out.
func Create(t *Table, among []*Table, s *ownership.Schema, skip map[string]bool) (statements, notes []string) {
	p := newPrinter(s, syntax.Postgres, nil)
	p.learn(t.Table)
	parts := each(t.AllColumns(), func(name string) string {
		return p.columnDefinition(t.Column(name), slices.Contains(t.Omitted, name))
	})
	if t.Omitted != nil {
		notes = append(notes, "the statement gives "+t.Name+" no "+strings.Join(t.Omitted, ", ")+", so that may be NULL here")
	}
	for i, unique := range t.Uniques {
		switch {
		case slices.Contains(unique, ""), slices.ContainsFunc(t.Uniques[:i], func(earlier []string) bool { return slices.Equal(earlier, unique) }):
		case slices.Equal(unique, t.PrimaryKey):
			parts = append(parts, "PRIMARY KEY"+bracketed(unique))
		default:
			parts = append(parts, "UNIQUE"+bracketed(unique))
		}
	}
	parts = append(parts, foreignKeys(t, among)...)
	for i, check := range t.Checks() {
		if text, exact := p.exactly(check.Expr); exact && !skip[t.CheckName(i)] && namesOnly(check.Expr, t.Columns) {
			parts = append(parts, "CONSTRAINT "+Name(t.CheckName(i))+" CHECK ("+text+")")
		} else {
			notes = append(notes, "a CHECK constraint of "+t.Name+" is left out")
		}
	}
	statements = []string{"CREATE TABLE " + Name(t.Name) + " (" + strings.Join(parts, ", ") + ")"}
	for i, target := range t.Targets {
		statements = append(statements, fmt.Sprintf("CREATE UNIQUE INDEX %s ON %s (%s)", Name(fmt.Sprint(t.Name, "_conflict", i+1)), Name(t.Name), join(target, p.expr)))
	}
	return statements, notes
}

// Evaluates reports whether SQLite can evaluate an expression over a table's columns, as it is meant.
func Evaluates(e syntax.Expr, t *ownership.Table, s *ownership.Schema) bool {
	p := newPrinter(s, syntax.Postgres, nil)
	p.learn(t)
	_, exact := p.exactly(e)
	return exact
}

// CreateView returns the statement that builds a view.
func CreateView(v *catalog.View, s *ownership.Schema) (statement string, notes []string, err error) {
	p := newPrinter(s, syntax.Postgres, v.Select)
	statement = "CREATE VIEW " + Name(v.Name) + bracketed(v.Columns) + " AS " + p.query(v.Select)
	p.recordGaps()
	return statement, p.notes, p.err
}

// exactly writes an expression, and reports whether that needed no stand-in or parameter.
func (p *printer) exactly(e syntax.Expr) (string, bool) {
	trial := newPrinter(p.schema, p.dialect, nil)
	trial.kinds = p.kinds
	text := trial.expr(e)
	return text, trial.err == nil && trial.gaps == nil && trial.notes == nil && !strings.Contains(text, "(SELECT ")
}

// namesOnly reports whether an expression names no other columns, as it may after one was renamed.
func namesOnly(e syntax.Expr, columns []string) bool {
	only := true
	syntax.Walk(e, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.Column); ok && !slices.Contains(columns, c.Name) {
			only = false
		}
		return only
	})
	return only
}

func (p *printer) columnDefinition(def *catalog.Column, omitted bool) string {
	text := Name(def.Name) + declaredTypes[KindOf(def.Type)]
	value := p.defaultOf(def)
	// A value that the database makes up is left NULL, which no unique key minds.
	made := omitted || def.Auto || def.Generated != nil || def.Default != nil && (value == "NULL" || strings.Contains(value, Generated))
	if def.NotNull && !made {
		text += " NOT NULL"
	}
	if value != "NULL" && !made {
		text += " DEFAULT (" + value + ")"
	}
	return text
}

func (p *printer) defaultOf(def *catalog.Column) string {
	if literal, ok := def.Default.(*syntax.Literal); ok && literal.Kind == syntax.String {
		if kind := KindOf(def.Type); kind == List || kind == Bool {
			return p.typedConstant(literal.Value, kind)
		}
	}
	if text, exact := p.exactly(def.Default); exact && !usesColumn(def.Default) {
		return text
	}
	return "NULL"
}

// fresh writes the value that a column of a new row gets by itself, or "" if it gets none.
func (p *printer) fresh(t *ownership.Table, column string) string {
	def := (&Table{Table: t}).Column(column)
	switch value := p.defaultOf(def); {
	case def.Auto || t.Definition == nil && slices.Contains(t.PrimaryKey, column):
		return "9000 + row_number() OVER ()"
	case strings.Contains(value, Generated):
		return value + " || '-' || row_number() OVER ()"
	case value != "NULL":
		return value
	}
	return ""
}

// foreignKeys declares the keys to tables that are built. The schema does not say what a key does
// on delete, so those to a table that loses rows are left out.
func foreignKeys(t *Table, among []*Table) (keys []string) {
	if t.Definition == nil {
		return nil
	}
	for _, key := range t.Definition.ForeignKeys {
		if slices.ContainsFunc(among, func(parent *Table) bool {
			return parent.Name == key.Table && !parent.Deleted && len(key.Columns) == len(key.RefColumns) &&
				slices.ContainsFunc(parent.Uniques, func(unique []string) bool { return SameColumns(unique, key.RefColumns) })
		}) {
			keys = append(keys, "FOREIGN KEY"+bracketed(key.Columns)+" REFERENCES "+Name(key.Table)+bracketed(key.RefColumns))
		}
	}
	return keys
}

// SameColumns reports whether two keys have the same columns, in any order.
func SameColumns(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
