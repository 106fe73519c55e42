package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// table is a Table in the middle of a replay.
type table struct {
	Table
	source *source
	// shadowed is the table of this name that another source made. It fills in what this one lacks.
	shadowed *table
	// removed holds what was taken away on purpose, and so must not be filled in:
	// "column x", "policy x" and "row security".
	removed map[string]bool
	// renamedColumns maps old names to new, for the foreign keys that refer here.
	renamedColumns map[string]string
	// referenced holds the table that each foreign key's Table named when the key was made.
	referenced map[string]*table
	parent     *table
}

func (db *database) createTable(c *sqltree.CreateTable) {
	key, schema := db.place(c.Name)
	old := db.tables[key]
	if c.Temporary || sqltree.HasHole(c.Name.Name) || old != nil && old.source == db.source && c.IfNotExists {
		return
	}
	t := &table{
		Table: Table{Key: key, Schema: schema, Name: c.Name.Name, Origin: db.origin}, source: db.source,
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
	t.eachColumnRef(func(c *sqltree.Column) {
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
func (db *database) addResultColumns(t *table, q *sqltree.Select) {
	for q.Left != nil {
		q = q.Left
	}
	for _, target := range q.Targets {
		switch e := target.Expr.(type) {
		case *sqltree.Column:
			t.addColumn(Column{Name: cmp.Or(target.Alias, e.Name)})
		case *sqltree.Star:
			for _, from := range q.From {
				db.addStarColumns(t, from, e.Table)
			}
		default:
			t.addColumn(Column{Name: target.Alias})
		}
	}
}

func (db *database) addStarColumns(t *table, from sqltree.Source, label string) {
	switch from := from.(type) {
	case *sqltree.Join:
		db.addStarColumns(t, from.Left, label)
		db.addStarColumns(t, from.Right, label)
	case *sqltree.Table:
		model := resolve(db, db.tables, sqltree.Name{Schema: from.Schema, Name: from.Name})
		if model != nil && (label == "" || label == from.Label()) {
			for _, c := range model.Columns {
				t.addColumn(Column{Name: c.Name, Type: c.Type})
			}
		}
	}
}

func (t *Table) addColumn(c Column) {
	if c.Name != "" && !sqltree.HasHole(c.Name) && t.Column(c.Name) == nil {
		t.Columns = append(t.Columns, &c)
	}
}

// subject finds the table that the running statement changes. Without one, the statement waits.
func (db *database) subject(name sqltree.Name) *table {
	t := resolve(db, db.tables, name)
	switch {
	case t != nil:
	case sqltree.HasHole(name.Name):
		db.unknownRowSecurity = db.unknownRowSecurity || protects(db.Body)
	default:
		db.waiting = append(db.waiting, db.step)
	}
	return t
}

func (db *database) alterTable(a *sqltree.AlterTable) {
	if view := resolve(db, db.views, a.Name); view != nil && resolve(db, db.tables, a.Name) == nil {
		for _, c := range a.Changes {
			if c.Kind == sqltree.SetSecurityInvoker {
				view.SecurityInvoker = c.On
			}
		}
		return
	}
	if t := db.subject(a.Name); t != nil {
		for _, c := range a.Changes {
			if !undoes(c) || db.mayUndo(t.Origin) {
				db.change(t, c)
			}
		}
	}
}

func undoes(c sqltree.Change) bool {
	switch c.Kind {
	case sqltree.DropColumn, sqltree.DropConstraint:
		return true
	case sqltree.SetRowSecurity, sqltree.SetForceSecurity:
		return !c.On
	}
	return false
}

func (db *database) change(t *table, c sqltree.Change) {
	switch c.Kind {
	case sqltree.AddColumn:
		t.addColumn(c.Column)
	case sqltree.DropColumn:
		t.dropColumn(c.Name, db.Dialect)
	case sqltree.RenameColumn:
		t.renameColumn(c.Name, c.NewName)
	case sqltree.AddConstraint:
		db.addConstraint(t, c.Constraint)
	case sqltree.DropConstraint:
		t.dropConstraint(c.Name)
	case sqltree.RenameConstraint:
		db.renameConstraint(t, c.Name, c.NewName)
	case sqltree.SetRowSecurity:
		t.RowSecurity, t.removed["row security"] = c.On, !c.On
	case sqltree.SetForceSecurity:
		t.ForceRowSecurity = c.On
	case sqltree.AttachPartition:
		if part := resolve(db, db.tables, sqltree.Name{Schema: t.Schema, Name: c.Name}); part != nil {
			part.parent = t
		}
	default:
		t.changeColumn(c)
	}
}

func (t *table) changeColumn(c sqltree.Change) {
	column := t.Column(c.Name)
	if column == nil {
		return
	}
	switch c.Kind {
	case sqltree.ReplaceColumn:
		t.renameColumn(c.Name, c.Column.Name)
		if column.Name == c.Column.Name {
			*column = c.Column
		}
	case sqltree.SetType:
		column.Type = c.Column.Type
	case sqltree.SetDefault:
		column.Default = c.Column.Default
	case sqltree.SetNotNull:
		column.NotNull = c.On
	case sqltree.SetAuto:
		column.Auto = c.On
	}
}

func (t *table) dropColumn(name string, d sqltree.Dialect) {
	t.removed["column "+name] = true
	t.Columns = slices.DeleteFunc(t.Columns, func(c *Column) bool { return c.Name == name })
	if d == sqltree.MySQL { // MySQL narrows a key, where the others drop it
		for i, k := range t.Keys {
			t.Keys[i].Columns = slices.DeleteFunc(k.Columns, func(c string) bool { return c == name })
		}
	}
	t.Keys = slices.DeleteFunc(t.Keys, func(k Key) bool { return len(k.Columns) == 0 || slices.Contains(k.Columns, name) })
	t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(k ForeignKey) bool { return slices.Contains(k.Columns, name) })
	t.Checks = slices.DeleteFunc(t.Checks, func(c Check) bool { return slices.Contains(t.columnsIn(c.Expr), name) })
	t.Policies = slices.DeleteFunc(t.Policies, func(p *Policy) bool {
		return slices.Contains(t.columnsIn(p.Using), name) || slices.Contains(t.columnsIn(p.WithCheck), name)
	})
}

func (t *table) renameColumn(from, to string) {
	column := t.Column(from)
	if column == nil || from == to || sqltree.HasHole(to) {
		return
	}
	// The new name is taken where a history is replayed over its own snapshot.
	t.Columns = slices.DeleteFunc(t.Columns, func(c *Column) bool { return c.Name == to })
	column.Name, t.removed["column "+from], t.renamedColumns[from] = to, true, to
	rename := func(names []string) {
		if i := slices.Index(names, from); i >= 0 {
			names[i] = to
		}
	}
	for _, k := range t.Keys {
		rename(k.Columns)
	}
	for _, k := range t.ForeignKeys {
		rename(k.Columns)
	}
	t.eachColumnRef(func(c *sqltree.Column) {
		if c.Name == from {
			c.Name = to
		}
	})
}

// eachColumnRef visits the references to the table's own columns in its checks, policies and computed columns.
func (t *table) eachColumnRef(visit func(*sqltree.Column)) {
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
func (t *table) columnRefs(e sqltree.Expr, visit func(*sqltree.Column)) {
	var walk func(root sqltree.Node, nested bool)
	walk = func(root sqltree.Node, nested bool) {
		sqltree.Walk(root, func(n sqltree.Node) bool {
			if c, ok := n.(*sqltree.Column); ok && (c.Table == t.Name || c.Table == "" && !nested) {
				visit(c)
			}
			if sub, ok := n.(*sqltree.Subquery); ok && !nested {
				walk(sub.Select, true)
				return false
			}
			return true
		})
	}
	walk(e, false)
}

func (t *table) columnsIn(e sqltree.Expr) []string {
	var names []string
	t.columnRefs(e, func(c *sqltree.Column) { names = union(names, []string{c.Name}) })
	return names
}

func splitKey(key string) (schema, name string) {
	if schema, name, ok := strings.Cut(key, "."); ok {
		return schema, name
	}
	return "", key
}
