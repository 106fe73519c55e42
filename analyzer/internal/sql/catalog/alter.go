package catalog

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// subject finds the table that the running statement changes. Without one, the statement waits.
func (db *database) subject(name syntax.Name) *table {
	t := resolve(db, db.tables, name)
	switch {
	case t != nil:
	case syntax.HasHole(name.Name):
		db.mayRun(db.Body)
	default:
		db.waiting = append(db.waiting, db.step)
	}
	return t
}

func (db *database) alterTable(a *syntax.AlterTable) {
	if view := resolve(db, db.views, a.Name); view != nil && resolve(db, db.tables, a.Name) == nil {
		for _, c := range a.Changes {
			switch c.Kind {
			case syntax.SetSecurityInvoker:
				view.SecurityInvoker = c.On
			case syntax.SetOwner:
				view.Owner = c.Name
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

func undoes(c syntax.Change) bool {
	switch c.Kind {
	case syntax.DropColumn, syntax.DropConstraint:
		return true
	case syntax.SetRowSecurity, syntax.SetForceSecurity:
		return !c.On
	}
	return false
}

func (db *database) change(t *table, c syntax.Change) {
	switch c.Kind {
	case syntax.AddColumn:
		t.addColumn(c.Column)
	case syntax.DropColumn:
		t.dropColumn(c.Name, db.Dialect)
	case syntax.RenameColumn:
		t.renameColumn(c.Name, c.NewName)
	case syntax.AddConstraint:
		db.addConstraint(t, c.Constraint)
	case syntax.DropConstraint:
		t.dropConstraint(c.Name)
	case syntax.RenameConstraint:
		db.renameConstraint(t, c.Name, c.NewName)
	case syntax.SetRowSecurity:
		t.RowSecurity, t.removed["row security"] = c.On, !c.On
	case syntax.SetForceSecurity:
		t.ForceRowSecurity = c.On
	case syntax.SetOwner:
		t.Owner = c.Name
	case syntax.AttachPartition:
		if part := resolve(db, db.tables, syntax.Name{Schema: t.Schema, Name: c.Name}); part != nil {
			part.parent = t
		}
	default:
		t.changeColumn(c)
	}
}

func (t *table) changeColumn(c syntax.Change) {
	column := t.Column(c.Name)
	if column == nil {
		return
	}
	switch c.Kind {
	case syntax.ReplaceColumn:
		t.renameColumn(c.Name, c.Column.Name)
		if column.Name == c.Column.Name {
			*column = c.Column
		}
	case syntax.SetType:
		column.Type = c.Column.Type
	case syntax.SetDefault:
		column.Default = c.Column.Default
	case syntax.SetNotNull:
		column.NotNull = c.On
	case syntax.SetAuto:
		column.Auto = c.On
	}
}

func (t *table) dropColumn(name string, d syntax.Dialect) {
	t.removed["column "+name] = true
	t.Columns = slices.DeleteFunc(t.Columns, func(c *Column) bool { return c.Name == name })
	if d == syntax.MySQL { // MySQL narrows a key, where the others drop it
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
	if column == nil || from == to || syntax.HasHole(to) {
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
	t.eachColumnRef(func(c *syntax.Column) {
		if c.Name == from {
			c.Name = to
		}
	})
}
