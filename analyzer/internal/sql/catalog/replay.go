package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

// database replays the DDL of one dialect. It is lenient: what a real server would refuse,
// such as adding a column twice, is skipped, because sources overlap.
type database struct {
	tables    map[string]*table
	views     map[string]*View
	functions map[string]*Function
	roles     map[string]*Role
	enums     map[string][]string
	// composites holds the composite types, which lend their columns to typed tables.
	composites map[string]*table
	// indexes finds the table of a named key.
	indexes map[string]*table
	// formerNames finds a renamed table by a name that it had.
	formerNames        map[string]*table
	unknownRowSecurity bool
	possiblePolicies   []*syntax.Policy
	// memberships are the grants of roles that stand, each of one role to one member.
	memberships []syntax.GrantRole
	// nesting counts the blocks that are running.
	nesting int

	// waiting holds statements about tables that another source has yet to create.
	waiting []step
	step
}

// step is a statement and what it runs under.
type step struct {
	statement
	source     *source
	searchPath []string
	// role is the one that SET ROLE has taken, which owns what is made.
	role string
}

func newDatabase() *database {
	return &database{
		tables: map[string]*table{}, views: map[string]*View{}, functions: map[string]*Function{}, roles: map[string]*Role{},
		enums: map[string][]string{}, composites: map[string]*table{}, indexes: map[string]*table{}, formerNames: map[string]*table{},
	}
}

// replay reports whether the source had any statements.
func (db *database) replay(s *source) bool {
	used := false
	for _, f := range s.files {
		db.step = step{source: s}
		for _, db.statement = range f.statements {
			db.apply(db.Body)
			used = true
		}
	}
	return used
}

func (db *database) apply(body syntax.Body) {
	switch b := body.(type) {
	case *syntax.Block:
		db.block(b.Statements)
	case *syntax.Do:
		db.block(routine.ReadBlock(b.Source).Statements())
	case *syntax.CreateTrigger:
		db.createTrigger(b)
	case *syntax.Set:
		db.set(b)
	case *syntax.CreateTable:
		db.createTable(b)
	case *syntax.AlterTable:
		db.alterTable(b)
	case *syntax.Policy:
		db.policy(b)
	case *syntax.Drop:
		for i, name := range b.Names {
			if b.Kind == syntax.FunctionObject {
				db.dropFunction(name, b.Signatures[i])
			} else {
				db.drop(b, name)
			}
		}
	case *syntax.Rename:
		db.rename(b)
	default:
		db.define(body)
	}
}

func (db *database) block(statements []*syntax.Statement) {
	// EXECUTE can run a block that runs another.
	const maxNesting = 3
	if db.nesting == maxNesting {
		return
	}
	outer := db.Statement
	db.nesting++
	for _, db.Statement = range statements {
		// A block's conditions are lost, and mostly test that the object is not there yet.
		if create, ok := db.Body.(*syntax.CreateTable); ok {
			create.IfNotExists = true
		}
		db.apply(db.Body)
	}
	db.nesting--
	db.Statement = outer
}

// define handles the objects other than tables.
func (db *database) define(body syntax.Body) {
	switch b := body.(type) {
	case *syntax.CreateView:
		key, schema := db.place(b.Name)
		view := &View{
			Key: key, Schema: schema, Name: b.Name.Name, Origin: db.origin, Text: db.Text,
			Columns: b.Columns, Select: b.Select, Materialized: b.Materialized, SecurityInvoker: b.SecurityInvoker, Owner: db.role,
		}
		if old := db.views[key]; old != nil {
			view.Grants, view.Owner = old.Grants, old.Owner
		}
		db.views[key] = view
	case *syntax.CreateFunction:
		db.createFunction(b)
	case *syntax.AlterFunction:
		if f := resolve(db, db.functions, b.Name); f != nil && b.Owner != "" {
			f.Owner = b.Owner
		} else if f != nil {
			f.Definition.SecurityDefiner = b.SecurityDefiner
		}
	case *syntax.CreateEnum:
		var kept []string
		if b.Extend {
			kept = slices.DeleteFunc(db.enums[b.Name.Name], func(value string) bool { return value == b.Replaces })
		}
		db.enums[b.Name.Name] = union(kept, b.Values)
	case *syntax.Role:
		role := cmp.Or(db.roles[b.Name], &Role{Name: b.Name, Origin: db.origin})
		role.BypassRLS, role.Superuser = *cmp.Or(b.BypassRLS, &role.BypassRLS), *cmp.Or(b.Superuser, &role.Superuser)
		if db.roles[b.Name] = role; b.Inherit != nil {
			role.NoInherit = !*b.Inherit
		}
		db.grantRoles(&syntax.GrantRole{Roles: b.InRoles, Members: []string{b.Name}})
		db.grantRoles(&syntax.GrantRole{Roles: []string{b.Name}, Members: b.Members})
	case *syntax.GrantRole:
		db.grantRoles(b)
	case *syntax.Grant:
		for _, object := range b.Objects {
			db.grant(b, object)
		}
	}
}

func (db *database) set(s *syntax.Set) {
	if s.Name == "role" || s.Name == "session_authorization" {
		db.role = ""
		for _, value := range s.Values {
			if role, ok := value.(*syntax.Literal); ok && !strings.EqualFold(role.Value, "none") {
				db.role = strings.ToLower(role.Value)
			}
		}
	}
	if s.Name != "search_path" && s.Name != "all" {
		return
	}
	db.searchPath = nil
	for _, value := range s.Values {
		if schema, ok := value.(*syntax.Literal); ok && schema.Value != "$user" {
			db.searchPath = append(db.searchPath, strings.ToLower(schema.Value))
		}
	}
}

// place returns the key and schema that a new object gets.
func (db *database) place(name syntax.Name) (key, schema string) {
	switch schema = name.Schema; {
	case syntax.HasHole(schema):
		schema = ""
	case schema == "" && len(db.searchPath) > 0:
		schema = db.searchPath[0]
	}
	if key = keyOf(schema, name.Name); key == name.Name {
		schema = ""
	}
	return key, schema
}

// resolve finds an existing object through the search path.
func resolve[T any](db *database, objects map[string]*T, name syntax.Name) *T {
	if name.Schema != "" && !syntax.HasHole(name.Schema) {
		return objects[keyOf(name.Schema, name.Name)]
	}
	for _, schema := range db.searchPath {
		if found := objects[keyOf(schema, name.Name)]; found != nil {
			return found
		}
	}
	return objects[name.Name]
}

// mayUndo reports whether the running source may remove something that a file made.
func (db *database) mayUndo(madeAt Origin) bool {
	return db.source.history || madeAt.File == db.origin.File
}

func (db *database) drop(d *syntax.Drop, name syntax.Name) {
	switch d.Kind {
	case syntax.RelationObject:
		if t := resolve(db, db.tables, name); t != nil && db.mayUndo(t.Origin) {
			delete(db.tables, t.Key)
		} else if v := resolve(db, db.views, name); v != nil && db.mayUndo(v.Origin) {
			delete(db.views, v.Key)
		}
	case syntax.TriggerObject:
		db.dropTrigger(name.Name, d.Table)
	case syntax.IndexObject:
		if t := cmp.Or(resolve(db, db.tables, d.Table), db.indexes[name.Name]); t != nil && db.mayUndo(t.Origin) {
			t.Keys = slices.DeleteFunc(t.Keys, func(k Key) bool { return k.Name == name.Name })
		}
	case syntax.PolicyObject:
		if t := resolve(db, db.tables, d.Table); t != nil {
			t.Policies = slices.DeleteFunc(t.Policies, func(p *Policy) bool { return p.Name == name.Name && db.mayUndo(p.Origin) })
			t.removed["policy "+name.Name] = true
		}
	case syntax.RoleObject:
		if role := db.roles[name.Name]; role != nil && db.mayUndo(role.Origin) {
			delete(db.roles, name.Name)
		}
	case syntax.SchemaObject:
		in := func(schema string, madeAt Origin) bool {
			return cmp.Or(schema, "public") == name.Name && db.mayUndo(madeAt)
		}
		maps.DeleteFunc(db.tables, func(_ string, t *table) bool { return in(t.Schema, t.Origin) })
		maps.DeleteFunc(db.views, func(_ string, v *View) bool { return in(v.Schema, v.Origin) })
		maps.DeleteFunc(db.functions, func(_ string, f *Function) bool { return in(f.Schema, f.Origin) })
	}
}

func (db *database) rename(r *syntax.Rename) {
	// moved gives an object its new key, schema and name.
	moved := func(schema, name string) (string, string, string) {
		to := syntax.Name{Schema: cmp.Or(r.To.Schema, schema, "public"), Name: cmp.Or(r.To.Name, name)}
		key, schema := db.place(to)
		return key, schema, to.Name
	}
	switch r.Kind {
	case syntax.RelationObject:
		if t := resolve(db, db.tables, r.From); t != nil && db.mayUndo(t.Origin) && !syntax.HasHole(r.To.Name) {
			key, schema, name := moved(t.Schema, t.Name)
			db.moveTable(t, key, schema, name)
		} else if v := resolve(db, db.views, r.From); v != nil {
			delete(db.views, v.Key)
			v.Key, v.Schema, v.Name = moved(v.Schema, v.Name)
			db.views[v.Key] = v
		}
	case syntax.FunctionObject:
		if f := resolve(db, db.functions, r.From); f != nil {
			delete(db.functions, f.Key)
			f.Key, f.Schema, f.Name = moved(f.Schema, f.Name)
			db.functions[f.Key] = f
		}
	case syntax.IndexObject:
		if t := db.indexes[r.From.Name]; t != nil {
			db.renameConstraint(t, r.From.Name, r.To.Name)
		}
	case syntax.PolicyObject:
		if t := resolve(db, db.tables, r.Table); t != nil && t.policy(r.From.Name) != nil {
			t.policy(r.From.Name).Name, t.removed["policy "+r.From.Name] = r.To.Name, true
		}
	case syntax.TypeObject:
		db.renameType(r.From.Name, cmp.Or(r.To.Name, r.From.Name))
	case syntax.RoleObject:
		if role := db.roles[r.From.Name]; role != nil {
			delete(db.roles, role.Name)
			role.Name, db.roles[r.To.Name] = r.To.Name, role
		}
	}
}

func (db *database) renameType(from, to string) {
	db.enums[to] = db.enums[from]
	for _, t := range db.tables {
		for _, c := range t.Columns {
			if c.Type == from {
				c.Type = to
			}
		}
	}
}
