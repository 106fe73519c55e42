package gorm

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// skipsHooks is the option of a query that runs no hooks.
const skipsHooks = "skips hooks"

func withoutHooks(chain *flow.Value) *flow.Value {
	return builder.Chained(chain, builder.OptionSlot, flow.Text(skipsHooks))
}

// statementOf returns a handle's Statement, through which a scope or hook reads the context and adds clauses.
func statementOf(e *models.Env, handle *flow.Value) *flow.Value {
	content := flow.With(flow.Unknown(), "DB", handle)
	if ctx := builder.Latest(e, builder.HeldChain(e.State, handle), builder.ContextSlot); ctx != flow.Zero {
		content = flow.With(content, "Context", ctx)
	}
	return e.NewObject("", content)
}

// addClause is the model of a Statement's AddClause.
func addClause(e *models.Env, c *interp.Call) *flow.Value {
	if handle := e.FieldOf(c.Arg(0), "DB"); builder.IsHolder(handle) {
		builder.Hold(e, handle, withClauses(e, builder.HeldChain(e.State, handle), flow.NewList(c.Arg(1))))
	}
	return flow.Zero
}

// gormHooks runs the methods by which a model changes itself or its statement before it is written,
// and returns the chain that they leave. A hook is given a bare handle, but the query's own Statement.
// Of a list, it is given a copy of any one row.
func gormHooks(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean, names ...string) *flow.Value {
	if !b.HasMethod(names...) || builder.HasOption(e, chain, skipsHooks) {
		return chain
	}
	if b.IsList() {
		b = copyOf(e, b, builder.RowOf(e, b))
	}
	query, handle := builder.NewHolder(e, chain), gormSession(e, gormRestart(e, chain))
	e.Write(flow.Address(handle, "Statement"), statementOf(e, query))
	for _, name := range names {
		if b.HasMethod(name) {
			e.InvokeOrUnknown(site, b.Value, name, handle)
		}
	}
	return builder.HeldChain(e.State, query)
}

// afterWrite runs a model's hooks where a write has not failed, even if it has matched no row.
func afterWrite(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean, run *statement.Execution, names ...string) {
	if e.At != nil && b.HasMethod(names...) {
		hooksIf(e, site, chain, b, flow.Negate(drivers.Failure(run)), names...)
	}
}

func hooksIf(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean, condition *flow.Value, names ...string) {
	e.If(condition, func() *flow.Value {
		gormHooks(e, site, chain, b, names...)
		return flow.Zero
	}, func() *flow.Value { return flow.Zero })
}
