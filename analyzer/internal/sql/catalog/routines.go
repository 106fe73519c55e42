package catalog

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

// WithOverloads returns every function of this name, the last made first.
func (f *Function) WithOverloads() []*Function { return append([]*Function{f}, f.Overloads...) }

func (db *database) createFunction(c *syntax.CreateFunction) {
	key, schema := db.place(c.Name)
	f := &Function{Key: key, Schema: schema, Name: c.Name.Name, Origin: db.origin, Text: db.Text, Definition: *c, Body: routine.Read(c), Owner: db.role}
	if old := db.functions[key]; old != nil {
		f.Grants, f.Owner = old.Grants, old.Owner
		// MySQL has no overloads.
		f.Overloads = slices.DeleteFunc(old.WithOverloads(), func(o *Function) bool {
			return db.Dialect == syntax.MySQL || o.Definition.Signature() == c.Signature()
		})
		old.Overloads = nil
	}
	db.functions[key] = f
	for _, s := range f.Body.Statements() {
		db.mayRun(s.Body)
	}
}

func (db *database) dropFunction(name syntax.Name, signature string) {
	f := resolve(db, db.functions, name)
	if f == nil {
		return
	}
	kept := slices.DeleteFunc(f.WithOverloads(), func(o *Function) bool {
		return db.mayUndo(o.Origin) && (signature == "" || o.Definition.Signature() == signature)
	})
	if delete(db.functions, f.Key); len(kept) > 0 {
		kept[0].Key, kept[0].Overloads = f.Key, kept[1:]
		db.functions[f.Key] = kept[0]
	}
}

func (db *database) createTrigger(c *syntax.CreateTrigger) {
	if t := db.subject(c.Table); t != nil {
		t.Triggers = slices.DeleteFunc(t.Triggers, func(old *Trigger) bool { return old.Name == c.Name })
		t.Triggers = append(t.Triggers, &Trigger{CreateTrigger: *c, Origin: db.origin, Dialect: db.Dialect})
	}
}

// dropTrigger looks at every table if none is named, as in MySQL and SQLite.
func (db *database) dropTrigger(name string, on syntax.Name) {
	named := resolve(db, db.tables, on)
	for _, t := range db.tables {
		if t == named || on.Name == "" {
			t.Triggers = slices.DeleteFunc(t.Triggers, func(old *Trigger) bool { return old.Name == name && db.mayUndo(old.Origin) })
			t.removed["trigger "+name] = true
		}
	}
}

// resolveTrigger finds the columns that a trigger guards, once its function is as it will stay.
func (db *database) resolveTrigger(t *Trigger) {
	text := routine.ScanTrigger(t.Source, "")
	if f := lookup(db.functions, t.Function.Schema, t.Function.Name); f != nil {
		text = routine.ScanTrigger(f.Definition.Source, syntax.Postgres)
	}
	if text.Refuses || slices.ContainsFunc(text.Calls, func(name string) bool {
		called := lookup(db.functions, "", name)
		return called != nil && routine.Has(called.Body.Steps, routine.Raise)
	}) {
		t.Guards = text.Columns
	}
}
