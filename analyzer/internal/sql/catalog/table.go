package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// table is a Table in the middle of a replay.
type table struct {
	Table
	source *source
	// shadowed is the table of this name that another source made. It fills in what this one lacks.
	shadowed *table
	// removed holds what was taken away on purpose, and so must not be filled in:
	// "column x", "policy x", "trigger x" and "row security".
	removed map[string]bool
	// renamedColumns maps old names to new, for the foreign keys that refer here.
	renamedColumns map[string]string
	// referenced holds the table that each foreign key's Table named when the key was made.
	referenced map[string]*table
	parent     *table
}

func (db *database) createTable(c *syntax.CreateTable) {
	key, schema := db.place(c.Name)
	old := db.tables[key]
	if c.Temporary || syntax.HasHole(c.Name.Name) || old != nil && old.source == db.source && c.IfNotExists {
		return
	}
	t := &table{
		Table: Table{Key: key, Schema: schema, Name: c.Name.Name, Origin: db.origin, Owner: db.role}, source: db.source,
		removed: map[string]bool{}, renamedColumns: map[string]string{}, referenced: map[string]*table{},
	}
	for _, name := range c.Like {
		if model := cmp.Or(resolve(db, db.tables, name), resolve(db, db.composites, name)); model != nil {
			t.copyShape(model)
			if c.Partition {
				t.parent = model
			}
		}
	}
	for _, column := range c.Columns {
		t.addColumn(column)
	}
	if c.As != nil && len(c.Columns) == 0 {
		db.addResultColumns(t, c.As)
	}
	if c.Composite {
		db.composites[key] = t
		return
	}
	db.install(t)
	for _, constraint := range c.Constraints {
		db.addConstraint(t, constraint)
	}
}

// install puts t under its key, over any table that is there.
func (db *database) install(t *table) {
	if old := db.tables[t.Key]; old != nil {
		if t.shadowed = old; old.source == t.source {
			t.shadowed = old.shadowed
		}
	}
	db.tables[t.Key] = t
}

func (db *database) moveTable(t *table, key, schema, name string) {
	delete(db.tables, t.Key)
	db.formerNames[t.Name] = t
	t.eachColumnRef(func(c *syntax.Column) {
		if c.Table == t.Name {
			c.Table = name
		}
	})
	t.Key, t.Schema, t.Name = key, schema, name
	db.install(t)
}

func (t *table) copyShape(model *table) {
	for _, c := range model.Columns {
		t.addColumn(*c)
	}
	for _, k := range model.Keys {
		k.Columns = slices.Clone(k.Columns)
		t.Keys = append(t.Keys, k)
	}
}

// addResultColumns gives a table the columns of CREATE TABLE AS.
func (db *database) addResultColumns(t *table, q *syntax.Select) {
	for q.Left != nil {
		q = q.Left
	}
	for _, target := range q.Targets {
		switch e := target.Expr.(type) {
		case *syntax.Column:
			t.addColumn(Column{Name: cmp.Or(target.Alias, e.Name)})
		case *syntax.Star:
			for _, from := range q.From {
				db.addStarColumns(t, from, e.Table)
			}
		default:
			t.addColumn(Column{Name: target.Alias})
		}
	}
}

func (db *database) addStarColumns(t *table, from syntax.Source, label string) {
	switch from := from.(type) {
	case *syntax.Join:
		db.addStarColumns(t, from.Left, label)
		db.addStarColumns(t, from.Right, label)
	case *syntax.Table:
		model := resolve(db, db.tables, syntax.Name{Schema: from.Schema, Name: from.Name})
		if model != nil && (label == "" || label == from.Label()) {
			for _, c := range model.Columns {
				t.addColumn(Column{Name: c.Name, Type: c.Type})
			}
		}
	}
}

func (t *Table) addColumn(c Column) {
	if c.Name != "" && !syntax.HasHole(c.Name) && t.Column(c.Name) == nil {
		t.Columns = append(t.Columns, &c)
	}
}

// eachColumnRef visits the references to the table's own columns in its checks, policies and computed columns.
func (t *table) eachColumnRef(visit func(*syntax.Column)) {
	for _, c := range t.Columns {
		t.columnRefs(c.Generated, visit)
	}
	for _, c := range t.Checks {
		t.columnRefs(c.Expr, visit)
	}
	for _, p := range t.Policies {
		t.columnRefs(p.Using, visit)
		t.columnRefs(p.WithCheck, visit)
	}
}

// columnRefs takes a bare name inside a subquery for the subquery's own.
func (t *table) columnRefs(e syntax.Expr, visit func(*syntax.Column)) {
	var walk func(root syntax.Node, nested bool)
	walk = func(root syntax.Node, nested bool) {
		syntax.Walk(root, func(n syntax.Node) bool {
			if c, ok := n.(*syntax.Column); ok && (c.Table == t.Name || c.Table == "" && !nested) {
				visit(c)
			}
			if sub, ok := n.(*syntax.Subquery); ok && !nested {
				walk(sub.Select, true)
				return false
			}
			return true
		})
	}
	walk(e, false)
}

func (t *table) columnsIn(e syntax.Expr) []string {
	var names []string
	t.columnRefs(e, func(c *syntax.Column) { names = union(names, []string{c.Name}) })
	return names
}

func splitKey(key string) (schema, name string) {
	if schema, name, ok := strings.Cut(key, "."); ok {
		return schema, name
	}
	return "", key
}
