package gorm

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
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
func gormHooks(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean, names ...string) *flow.Value {
	if !b.HasMethod(names...) || b.IsList() || builder.HasOption(e, chain, skipsHooks) {
		return chain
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
