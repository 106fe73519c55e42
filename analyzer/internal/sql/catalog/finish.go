package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// finish resolves what had to wait for the whole replay, and adds the database to c.
// What c already has, from a likelier dialect, comes first.
func (db *database) finish(c *Catalog) {
	db.retry()
	keys := slices.Sorted(maps.Keys(db.tables))
	for _, key := range keys {
		t := db.tables[key]
		// A table renamed back and forth can come to shadow itself.
		for seen := map[*table]bool{t: true}; t.shadowed != nil && !seen[t.shadowed]; t.shadowed = t.shadowed.shadowed {
			seen[t.shadowed] = true
			t.noteNamesake(t.shadowed)
			t.fillFrom(&t.shadowed.Table, t.removed)
			maps.Copy(t.removed, t.shadowed.removed)
		}
	}
	for _, key := range keys {
		t := db.tables[key]
		db.resolve(t)
		if first := c.Tables[key]; first != nil {
			// Row security is PostgreSQL's alone.
			if first.RowSecurity != t.RowSecurity {
				first.Namesake = t.File
			}
			first.fillFrom(&t.Table, nil)
		} else {
			c.Tables[key] = &t.Table
		}
	}
	for _, v := range db.views {
		if v.Select != nil {
			db.followRenames(v.Select)
		}
	}
	addMissing(c.Views, db.views)
	addMissing(c.Functions, db.functions)
	addMissing(c.Roles, db.roles)
	db.addMemberships(c)
	c.UnknownRowSecurity = c.UnknownRowSecurity || db.unknownRowSecurity
	c.PossiblePolicies = append(c.PossiblePolicies, db.possiblePolicies...)
}

func addMissing[T any](into, from map[string]*T) {
	for key, object := range from {
		into[key] = cmp.Or(into[key], object)
	}
}

// retry runs the statements that came before their table. Within a history the order was meant.
func (db *database) retry() {
	for _, db.step = range slices.Clone(db.waiting) {
		var name syntax.Name
		switch b := db.Body.(type) {
		case *syntax.AlterTable:
			name = b.Name
		case *syntax.Policy:
			name = b.Table
		case *syntax.CreateTrigger:
			name = b.Table
		}
		t := lookup(db.tables, name.Schema, name.Name)
		if t == nil || t.source == db.source && db.source.isWhole() {
			continue
		}
		db.searchPath = []string{t.Schema}
		if resolve(db, db.tables, name) == t {
			db.apply(db.Body)
		}
	}
}

// fillFrom adds what another definition of the table has and this one lacks. A column that only
// one of them has may be the owner column, and must not be lost.
func (t *Table) fillFrom(other *Table, removed map[string]bool) {
	var added []string
	for _, c := range other.Columns {
		if t.Column(c.Name) == nil && !removed["column "+c.Name] {
			t.addColumn(*c)
			added = append(added, c.Name)
		}
	}
	// Constraints on shared columns are this definition's to decide.
	onAdded := func(columns []string) bool {
		return slices.ContainsFunc(columns, func(name string) bool { return slices.Contains(added, name) }) &&
			!slices.ContainsFunc(columns, func(name string) bool { return t.Column(name) == nil })
	}
	for _, k := range other.Keys {
		if onAdded(k.Columns) && (!k.Primary || t.PrimaryKey() == nil) {
			t.Keys = append(t.Keys, k)
		}
	}
	for _, k := range other.ForeignKeys {
		if onAdded(k.Columns) {
			t.ForeignKeys = append(t.ForeignKeys, k)
		}
	}
	for _, p := range other.Policies {
		if t.policy(p.Name) == nil && !removed["policy "+p.Name] {
			t.Policies = append(t.Policies, p)
		}
	}
	for _, trigger := range other.Triggers {
		if !slices.ContainsFunc(t.Triggers, func(own *Trigger) bool { return own.Name == trigger.Name }) && !removed["trigger "+trigger.Name] {
			t.Triggers = append(t.Triggers, trigger)
		}
	}
	t.Owner = cmp.Or(t.Owner, other.Owner)
	if !t.RowSecurity && !removed["row security"] && other.RowSecurity {
		t.RowSecurity, t.ForceRowSecurity = true, other.ForceRowSecurity
	}
}

// resolve resolves a table's references to types and to other tables.
func (db *database) resolve(t *table) {
	if t.parent != nil {
		t.PartitionOf = t.parent.Key
		t.fillFrom(&Table{Columns: t.parent.Columns}, nil)
	}
	for _, c := range t.Columns {
		if c.Enum == nil {
			c.Enum = db.enums[c.Type]
		}
		c.NotNull = c.NotNull || slices.Contains(t.PrimaryKey(), c.Name)
	}
	var keys []ForeignKey
	for _, k := range t.ForeignKeys {
		if db.link(t, &k) {
			keys = append(keys, k)
		}
	}
	t.ForeignKeys = keys
	for _, trigger := range t.Triggers {
		db.resolveTrigger(trigger)
	}
	for _, p := range t.Policies {
		db.followRenames(p.Using)
		db.followRenames(p.WithCheck)
	}
}

// link points a foreign key at its table as that is now. It reports false if the table was dropped.
func (db *database) link(t *table, k *ForeignKey) bool {
	original := t.referenced[k.Table]
	target := original
	// SQLite changes a table by building another under its name.
	if original == nil || db.tables[original.Key] != original {
		schema, name := splitKey(k.Table)
		if target = db.tables[k.Table]; target == nil && original == nil {
			target = lookup(db.tables, schema, name)
		}
	}
	if target == nil {
		return original == nil
	}
	k.Table = target.Key
	if len(k.RefColumns) == 0 {
		k.RefColumns = slices.Clone(target.PrimaryKey())
	}
	for i, name := range k.RefColumns {
		for hops := len(target.renamedColumns); hops > 0 && target.Column(name) == nil; hops-- {
			name = cmp.Or(target.renamedColumns[name], name)
		}
		k.RefColumns[i] = name
	}
	return true
}

// followRenames points a stored query at the tables that were renamed under it, as the server does.
func (db *database) followRenames(n syntax.Node) {
	syntax.Walk(n, func(n syntax.Node) bool {
		if ref, ok := n.(*syntax.Table); ok {
			t := db.formerNames[ref.Name]
			if key := keyOf(ref.Schema, ref.Name); t != nil && db.tables[t.Key] == t && db.tables[key] == nil && db.views[key] == nil {
				ref.Alias, ref.Schema, ref.Name = ref.Label(), t.Schema, t.Name
			}
		}
		return true
	})
}
