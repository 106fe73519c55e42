// Package models models what a program calls but does not contain: the standard library, drivers,
// query builders, routers and tool SDKs.
//
// Each file adds its models to one table, keyed by qualified name without a major version. A call
// with no model gets the general treatment in opaque.go.
package models

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Env is what surrounds a program.
type Env struct {
	*interp.Machine
	Prover *authz.Prover
	Reader *statement.Reader
	Config *config.Config
	// Files is the project's root, from which embedded files are read.
	Files fs.FS
	// Events is what has happened on the way to the current point.
	Events []trace.Event

	table   table
	shapes  []handlerShape
	shaped  map[*program.Func]*handlerShape
	natures map[string]nature
	routing
	watching
	mapping
	prepared map[string]*prepared
	noRows   *flow.Value
	// inTransaction is true between a begin and a commit.
	inTransaction flow.Cell
}

// New returns the environment of a machine.
func New(m *interp.Machine, prover *authz.Prover, reader *statement.Reader, cfg *config.Config, files fs.FS) *Env {
	e := &Env{
		Machine: m, Prover: prover, Reader: reader, Config: cfg, Files: files,
		table: table{}, shapes: handlerShapes(), shaped: map[*program.Func]*handlerShape{}, natures: map[string]nature{},
		prepared: map[string]*prepared{}, noRows: sentinel("no rows"),
	}
	for _, add := range libraries {
		add(e.table)
	}
	return e
}

// libraries lists the functions that fill the table.
var libraries = []func(table){
	addText,
	addTextTemplates,
	addStandard,
	addContext,
	addDecoders,
	addFiles,
	addTokens,
	addDrivers,
	addSquirrel,
	addGORM,
	addGORMV1,
	addBun,
	addXORM,
	addXORMBuilder,
	addEnt,
	addSQLX,
	addSQLBuilder,
	addGorp,
	addGoPG,
	addDBR,
	addGoqu,
	addZDB,
	addBulk,
	addNamedQueries,
	addHTTP,
	addChi,
	addGorilla,
	addHTTPRouter,
	addEcho,
	addGin,
	addFiber,
	addConnect,
	addGRPC,
	addOpenAPI,
	addGraphQL,
	addAgents,
	addInjection,
	addReflection,
	addOfficialMCP,
	addMark3MCP,
}

// model gives the result of a call. It may return nil to leave the call to Opaque.
type model func(e *Env, c *interp.Call) *flow.Value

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
	model
	role Role
}

type table map[string]entry

// add gives a model to each of the space-separated names in a package or type.
func (t table) add(owner, names string, m model) { t.addAs(Plain, owner, names, m) }

func (t table) addAs(role Role, owner, names string, m model) {
	for name := range strings.FieldsSeq(names) {
		t[owner+"."+name] = entry{m, role}
	}
}

// RoleOf classifies a call by its name and types alone.
func (e *Env) RoleOf(c *interp.Call) Role {
	if known, ok := e.table[c.Name]; ok {
		return known.role
	}
	if registration(c) != nil {
		return Routing
	}
	configured := slices.ContainsFunc(e.Config.Sinks, func(s config.Sink) bool { return program.Unversioned(s.Function) == c.Name })
	if _, ok := e.sinkShape(c); ok || configured || isCopy(c) || runsUnmodelled(c) {
		return Sink
	}
	return Plain
}

// object is the Model of a library value that implements its own methods, whatever interface or
// wrapper they are called through. It returns nil for a method that it lacks.
type object interface {
	flow.Model
	call(e *Env, c *interp.Call) *flow.Value
}

// Model implements interp.Host.
func (e *Env) Model(c *interp.Call) *flow.Value {
	if v := e.Configured(c); v != nil {
		return v
	}
	if known, ok := e.table[c.Name]; ok {
		if v := known.model(e, c); v != nil {
			return v
		}
	}
	if v := e.Registered(c); v != nil {
		return v
	}
	if c.Recv != nil {
		if v := e.callObject(c); v != nil {
			return v
		}
	}
	if v := e.cacheCall(c); v != nil {
		return v
	}
	if shape, ok := e.sinkShape(c); ok {
		return e.sink(c, shape)
	}
	if v := e.transactional(c); v != nil {
		return v
	}
	return e.unmodelled(c)
}

func (e *Env) callObject(c *interp.Call) *flow.Value {
	receiver := e.Resolve(c.Arg(0))
	if receiver.Kind == flow.Object || receiver.Kind == flow.Pointer {
		receiver = e.Read(receiver)
	}
	if o, ok := receiver.Unboxed().Model.(object); ok {
		call := c.On(receiver.Unboxed())
		return o.call(e, &call)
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
	_, ok := v.Unboxed().Model.(object)
	return ok
}

// modelOf returns the first Model of type M among the values that v can be, and that value.
func modelOf[M flow.Model](e *Env, v *flow.Value) (m M, holder *flow.Value) {
	for _, alt := range e.Alternatives(v) {
		for _, inner := range e.Alternatives(e.Snapshot(alt)) {
			// A library's object may have had fields set.
			if inner = inner.Unboxed(); inner.Kind == flow.Record {
				inner = baseOf(inner)
			}
			if m, ok := inner.Model.(M); ok {
				return m, inner
			}
		}
	}
	return m, nil
}

// baseOf returns a record as it was before any of its parts was replaced.
func baseOf(v *flow.Value) *flow.Value {
	for v.Kind == flow.Record || v.Kind == flow.Choice {
		v = v.Args[slices.IndexFunc(v.Args, func(arg *flow.Value) bool { return arg != nil })]
	}
	return v
}

// Now returns the present moment at a site.
func (e *Env) Now(site interp.Site) trace.Moment { return trace.Moment{At: e.At, Site: site} }

// Record adds an event.
func (e *Env) Record(event trace.Event) { e.Events = append(e.Events, event) }

// Global returns the content of a library's variable.
func (e *Env) Global(name string, t *program.Type) *flow.Value {
	short := program.ShortName(name)
	if t.IsError() && (short == "ErrNoRows" || short == "ErrRecordNotFound") {
		return e.noRows
	}
	if known, ok := e.table[program.Unversioned(name)]; ok {
		return known.model(e, nil)
	}
	if t.IsError() || strings.HasPrefix(short, "Err") {
		return sentinel(short)
	}
	return flow.Source(0, short)
}

func sentinel(name string) *flow.Value {
	v := flow.Something(name)
	v.Model = flow.Sentinel
	return v
}

// returns makes a model that yields one of the call's arguments.
func returns(arg int) model {
	return func(_ *Env, c *interp.Call) *flow.Value { return c.Yield(c.Arg(arg)) }
}

// succeeds is the model of a call that has no effect worth knowing, and returns no error.
func succeeds(_ *Env, c *interp.Call) *flow.Value { return withoutError(c) }

// unknownResult is the model of a call that has no effect, and whose result no caller chooses.
func unknownResult(_ *Env, c *interp.Call) *flow.Value { return c.Yield() }

// withoutError returns a result that starts with the members, and whose error is nil.
func withoutError(c *interp.Call, members ...*flow.Value) *flow.Value {
	return withError(c, flow.Zero, members...)
}

// withError returns a result that starts with the members, and has the error.
func withError(c *interp.Call, err *flow.Value, members ...*flow.Value) *flow.Value {
	return interp.Each(c.Result, func(i int, t *program.Type) *flow.Value {
		switch {
		case t.IsError():
			return err
		case i < len(members):
			return members[i]
		}
		return flow.Unknown()
	})
}

// constantText returns a value's text, or the fallback if that is not constant.
func (e *Env) constantText(v *flow.Value, fallback string) string {
	if text, ok := e.Constant(v); ok {
		return text
	}
	return fallback
}

// elements returns every element that a list can have.
func (e *Env) elements(list *flow.Value) []*flow.Value {
	elements, _ := e.Elements(list)
	return elements
}

// field reads a field of a struct, or of what a pointer addresses.
func (e *Env) field(v *flow.Value, path ...string) *flow.Value {
	for _, name := range path {
		v = e.Resolve(flow.Part(e.Snapshot(v), name))
	}
	return v
}

// unboxed returns what an interface holds on each path.
func (e *Env) unboxed(v *flow.Value) *flow.Value {
	if content := e.Map(v, (*flow.Value).Unboxed); content != nil {
		return content
	}
	return v
}

// callback returns a function value that a library implements, made from the given values.
func callback(run interp.Callback, from ...*flow.Value) *flow.Value {
	return flow.Modelled(run, from...)
}
