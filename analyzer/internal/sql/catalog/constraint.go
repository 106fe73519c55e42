package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func (db *database) addConstraint(t *table, c syntax.Constraint) {
	name := cmp.Or(c.Name, c.Index, t.defaultName(c, db.Dialect))
	columns := slices.Clone(c.Columns)
	if i := slices.IndexFunc(t.Keys, func(k Key) bool { return k.Name == c.Index }); i >= 0 && c.Index != "" {
		columns = t.Keys[i].Columns
		t.dropConstraint(c.Index)
	}
	switch c.Kind {
	case syntax.PrimaryKey, syntax.Unique:
		key := Key{Name: name, Columns: columns, Primary: c.Kind == syntax.PrimaryKey, Partial: c.Expr != nil}
		again := func(k Key) bool {
			return k.Primary && key.Primary || k.Name == name && (c.Name != "" || slices.Equal(k.Columns, columns))
		}
		t.Keys = append(slices.DeleteFunc(t.Keys, again), key)
		db.indexes[name] = t
	case syntax.ForeignKey:
		key := ForeignKey{Name: name, Columns: columns, RefColumns: slices.Clone(c.RefColumns)}
		key.Table, _ = db.place(c.References)
		if target := resolve(db, db.tables, c.References); target != nil {
			key.Table, t.referenced[target.Key] = target.Key, target
		}
		t.ForeignKeys = append(slices.DeleteFunc(t.ForeignKeys, func(k ForeignKey) bool {
			return k.Table == key.Table && slices.Equal(k.Columns, columns)
		}), key)
	case syntax.Check:
		again := func(old Check) bool { return old.Name == c.Name }
		t.Checks = append(slices.DeleteFunc(t.Checks, again), Check{name, c.Expr})
	}
}

// defaultName is what the server calls an unnamed constraint, which a later migration may drop by that name.
func (t *table) defaultName(c syntax.Constraint, d syntax.Dialect) string {
	columns, mysql := strings.Join(c.Columns, "_"), d == syntax.MySQL
	switch c.Kind {
	case syntax.PrimaryKey:
		if mysql {
			return "primary"
		}
		return postgresName(t.Name, "", "pkey")
	case syntax.Unique:
		if mysql && len(c.Columns) > 0 {
			return c.Columns[0]
		}
		return postgresName(t.Name, columns, "key")
	case syntax.ForeignKey:
		if mysql {
			return t.Name + "_ibfk_" + strconv.Itoa(len(t.ForeignKeys)+1)
		}
		return postgresName(t.Name, columns, "fkey")
	}
	if mysql {
		return t.Name + "_chk_" + strconv.Itoa(len(t.Checks)+1)
	}
	if read := t.columnsIn(c.Expr); len(read) == 1 {
		return postgresName(t.Name, read[0], "check")
	}
	return postgresName(t.Name, "", "check")
}

// postgresName shortens the longer part until the name fits PostgreSQL's 63 bytes.
func postgresName(table, columns, suffix string) string {
	if columns == "" {
		return table[:min(len(table), 62-len(suffix))] + "_" + suffix
	}
	for len(table)+len(columns)+len(suffix) > 61 {
		if len(table) > len(columns) {
			table = table[:len(table)-1]
		} else {
			columns = columns[:len(columns)-1]
		}
	}
	return table + "_" + columns + "_" + suffix
}

func (t *table) dropConstraint(name string) {
	t.Keys = slices.DeleteFunc(t.Keys, func(k Key) bool { return k.Name == name || k.Primary && name == "primary" })
	t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(k ForeignKey) bool { return k.Name == name })
	t.Checks = slices.DeleteFunc(t.Checks, func(c Check) bool { return c.Name == name })
}

func (db *database) renameConstraint(t *table, from, to string) {
	rename := func(name *string) {
		if *name == from {
			*name = to
		}
	}
	for i := range t.Keys {
		rename(&t.Keys[i].Name)
	}
	for i := range t.ForeignKeys {
		rename(&t.ForeignKeys[i].Name)
	}
	for i := range t.Checks {
		rename(&t.Checks[i].Name)
	}
	db.indexes[to] = t
}
