package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// Registry is all the models of a run.
type Registry struct {
	Table Table
	// Overrides are tried before the table, and Fallbacks after it, in order. Each is given every call.
	Overrides, Fallbacks []Model
	// Default is the model of a call that has no other. It never returns nil.
	Default Model
	// Shapes recognise entry points. The first that matches a function counts.
	Shapes []HandlerShape
}

// Model gives the result of a call. It may return nil to leave the call to Opaque.
type Model func(e *Env, c *interp.Call) *flow.Value

// Role says why a call matters to the driver.
type Role uint8

// The roles of a call.
const (
	// Plain calls only compute.
	Plain Role = iota
	// Sink calls run SQL.
	Sink
	// Relaying calls pass a request on, or keep a value with it.
	Relaying
	// Routing calls register or serve entry points.
	Routing
)

type entry struct {
	Model
	role Role
}

// Table holds models by the qualified name of what they model, without a major version.
type Table map[string]entry

// Add gives a model to each of the space-separated names in a package or type.
func (t Table) Add(owner, names string, m Model) { t.AddAs(Plain, owner, names, m) }

// AddAs is Add for calls that have a role.
func (t Table) AddAs(role Role, owner, names string, m Model) {
	for name := range strings.FieldsSeq(names) {
		t[owner+"."+name] = entry{m, role}
	}
}

// Row gives one model to each of the space-separated names in a package or type.
type Row struct {
	// Owner is the package or type, or what follows the base that AddRows is given.
	Owner, Names string
	Model        Model
	Role         Role
}

// AddRows adds rows whose owners all start with the base, which may be empty.
func (t Table) AddRows(base string, rows []Row) {
	for _, row := range rows {
		t.AddAs(row.Role, base+row.Owner, row.Names, row.Model)
	}
}

// ListedRole returns the role that the table gives a call, and whether the table has the call.
func (e *Env) ListedRole(c *interp.Call) (Role, bool) {
	known, ok := e.registry.Table[c.Name]
	return known.role, ok
}

// IsQueryType reports whether a type is a library's query, which takes conditions.
func (e *Env) IsQueryType(t *program.Type) bool {
	_, known := e.registry.Table[program.Unversioned(t.Base().Name+".Where")]
	return known
}

// Listed returns the names that the table gives a role.
func (e *Env) Listed(role Role) (names []string) {
	for name, known := range e.registry.Table {
		if known.role == role {
			names = append(names, name)
		}
	}
	return names
}

// Object is the Model of a library value that implements its own methods, whatever interface or
// wrapper they are called through. It returns nil for a method that it lacks.
type Object interface {
	flow.Model
	Call(e *Env, c *interp.Call) *flow.Value
}

// Model implements interp.Host.
func (e *Env) Model(c *interp.Call) *flow.Value {
	if v := e.FirstOf(e.registry.Overrides, c); v != nil {
		return v
	}
	if known, ok := e.registry.Table[c.Name]; ok {
		if v := known.Model(e, c); v != nil {
			return v
		}
	}
	return e.FirstOf(e.registry.Fallbacks, c)
}

// FirstOf returns the result of the first model that has one for the call, or nil.
func (e *Env) FirstOf(list []Model, c *interp.Call) *flow.Value {
	for _, m := range list {
		if v := m(e, c); v != nil {
			return v
		}
	}
	return nil
}

// Opaque gives the result of a call as if it had no model.
func (e *Env) Opaque(c *interp.Call) *flow.Value { return e.registry.Default(e, c) }

// CallObject is the model of a method whose receiver is an Object. It returns nil for any other call.
func CallObject(e *Env, c *interp.Call) *flow.Value {
	if c.Recv == nil {
		return nil
	}
	receiver := e.Resolve(c.Arg(0))
	if receiver.Kind == flow.Object || receiver.Kind == flow.Pointer {
		receiver = e.Read(receiver)
	}
	if o, ok := receiver.Unboxed().Model.(Object); ok {
		call := c.On(receiver.Unboxed())
		return o.Call(e, &call)
	}
	if receiver.Kind != flow.Choice || !slices.ContainsFunc(e.Alternatives(receiver), isObject) {
		return nil
	}
	return e.Split(receiver, func(alt *flow.Value) *flow.Value {
		call := c.On(alt)
		if v := e.Model(&call); v != nil {
			return v
		}
		return e.Opaque(&call)
	})
}

func isObject(v *flow.Value) bool {
	_, ok := v.Unboxed().Model.(Object)
	return ok
}
