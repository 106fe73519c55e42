// Package all lists the families of models, and the order in which they are asked.
package all

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/caches"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/bulk"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/bun"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/dbr"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/ent"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/goqu"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/gorm"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/gorp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/named"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/sqlbuilder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/squirrel"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/unmodelled"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/xorm"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/inject"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/opaque"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/queue"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/rpc"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/std"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/tokens"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/tools"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/web"
)

// families lists the functions that fill the table.
var families = []func(models.Table){
	std.Register, inject.Register, tokens.Register, web.Register, rpc.Register, tools.Register, queue.Register,
	drivers.Register, bulk.Register, named.Register, squirrel.Register, sqlbuilder.Register, goqu.Register, dbr.Register,
	gorm.Register, bun.Register, xorm.Register, ent.Register, gorp.Register,
}

// standIns replace functions of the program's own. They are tried in order.
var standIns = []models.Model{drivers.Configured, drivers.Rebound, ent.StandIn, rpc.Registered, rpc.Dispatched, rpc.Coded}

// Registry returns the models of every family.
func Registry() models.Registry {
	t := models.Table{}
	for _, register := range families {
		register(t)
	}
	return models.Registry{
		Table:     t,
		Overrides: []models.Model{models.AsksLazily, drivers.Configured},
		Fallbacks: []models.Model{rpc.Registered, models.CallObject, tokens.Signs, tokens.VerifiesBody, caches.Call, drivers.Call, bulk.CopyFrom, unmodelled.Call},
		Default:   opaque.Default,
		Shapes:    slices.Concat(web.Shapes, tools.MCPShapes, rpc.Shapes, tools.AgentShapes),
	}
}

// Models puts each of the driver's questions to the families that can answer it.
type Models struct{ *models.Env }

// IsQuery reports whether a value is a query that is being built. A call that is given one writes part of a statement.
func (m *Models) IsQuery(v *flow.Value) bool { return builder.IsQuery(v) }

// IsCarrier reports whether a value is the request in the form of a router that has no model. A function
// literal that is given one is most likely what middleware has put round a handler.
func (m *Models) IsCarrier(v *flow.Value) bool { return web.IsCarrier(v) }

// Survey lets the families read the program before anything is run.
func (m *Models) Survey() {
	m.FindHandedOver()
	web.FindControllers(m.Env)
	web.FindRouters(m.Env)
	web.FindContextFallback(m.Env)
	queue.FindWorkers(m.Env)
	entity.FindStrategy(m.Env)
}

// Summary spells all that the families learn by reading the whole program. Every job depends on it.
func (m *Models) Summary() []string {
	return []string{web.Summary(m.Env), queue.Summary(m.Env), gorm.Summary(m.Env), ent.Summary(m.Env), entity.Summary(m.Env), m.HandedOver(), m.LazyMethods()}
}

// Answer answers a read of the kind program.Modelled.
func (m *Models) Answer(read program.Read) bool {
	return gorm.Handles.Answer(m.Env, read) || xorm.Handles.Answer(m.Env, read)
}

// Producers returns the functions that may queue a job for a worker in the set, or hand a library a value
// whose method is in it.
func (m *Models) Producers(workers program.Set) []*program.Func {
	return slices.Concat(queue.Producers(m.Env, workers), m.FindLazyMethods(workers))
}

// RoleOf classifies a call by its name and types alone.
func (m *Models) RoleOf(c *interp.Call) models.Role {
	if role, ok := m.ListedRole(c); ok {
		return role
	}
	switch {
	case rpc.Registration(c) != nil || web.IsInferredRouting(m.Env, c):
		return models.Routing
	case drivers.IsCall(m.Env, c) || bulk.IsCopy(c) || unmodelled.MayRun(c):
		return models.Sink
	}
	return models.Plain
}

// StandIn returns the result of a first-party function that is modelled and not run, or nil for any other.
func (m *Models) StandIn(c *interp.Call) *flow.Value { return m.FirstOf(standIns, c) }

// RunsGenerated reports whether an instruction of hand-written code runs SQL through generated code.
func (m *Models) RunsGenerated(fn *program.Func, in *ir.Instr) bool {
	return ent.RunsGenerated(m.Env, fn, in)
}

// DeclareModels adds to the schema the structs that are tables by their own declaration.
func (m *Models) DeclareModels() { entity.DeclareModels(m.Env) }

// Offer takes a value that a function returns to code outside the program. A handler is served.
func (m *Models) Offer(v *flow.Value, t *program.Type) { web.Offer(m.Env, v, t) }

// Embedded returns the content of a variable that has a go:embed comment.
func (m *Models) Embedded(pkg *program.Package, g ir.Global) *flow.Value {
	return std.Embedded(m.Env, pkg, g)
}

// Field implements interp.Host.
func (m *Models) Field(of *program.Type, name string) *flow.Value {
	if of.Base().Decl != nil {
		return named.TaggedQuery(m.Env, of, name)
	}
	return tools.ArgumentsIn(m.Env, of, name)
}
