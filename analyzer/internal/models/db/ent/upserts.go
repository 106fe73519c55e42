package ent

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
)

func addConflictOptions(t models.Table) {
	t.Add(entSQL, "ConflictColumns ConflictConstraint UpdateWhere ResolveWith ResolveWithNewValues", func(e *models.Env, c *interp.Call) *flow.Value {
		return flow.Modelled(models.Option(c.Method), e.Current(c.Arg(0)))
	})
}

// onConflict is the step of OnConflict and OnConflictColumns. The chain keeps the conflict's target as its option.
func onConflict(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	columns := func(names *flow.Value) *flow.Value {
		return flow.Joined(flow.Joined(flow.Text("("), builder.CommaList(e, names)), flow.Text(")"))
	}
	if c.Method == "OnConflictColumns" {
		return builder.Chained(chain, builder.OptionSlot, columns(c.Last()))
	}
	target := columns(flow.NewList(flow.Unknown()))
	for _, names := range e.Options(c.Last(), "ConflictColumns") {
		target = columns(names)
	}
	for _, name := range e.Options(c.Last(), "ConflictConstraint") {
		target = flow.Joined(flow.Text("ON CONSTRAINT "), name)
	}
	chain = builder.Chained(chain, builder.OptionSlot, target)
	for _, condition := range e.Options(c.Last(), "UpdateWhere") {
		chain = builder.Chained(chain, builder.WhereSlot, builder.Grouped(builder.Predicate(e, c.Site, condition, flow.Zero)))
	}
	if len(e.Options(c.Last(), "ResolveWith"))+len(e.Options(c.Last(), "ResolveWithNewValues")) > 0 {
		return updating(e, chain, flow.Text(builder.AllColumns))
	}
	return chain
}

// upsertStep is the step of a method that says what happens to a row that exists already.
func upsertStep(e *models.Env, c *interp.Call, en *entEntity, chain *flow.Value) *flow.Value {
	if c.Method == "Update" || c.Method == "UpdateNewValues" {
		return updating(e, chain, flow.Text(builder.AllColumns))
	}
	for _, verb := range []string{"Update", "Set", "Add", "Clear"} {
		name, found := strings.CutPrefix(c.Method, verb)
		if !found {
			continue
		}
		column := en.ColumnFor(name)
		value := map[string]*flow.Value{
			"Update": flow.Text("excluded." + column), "Set": builder.Operand(c.Arg(1)),
			"Add": flow.Joined(flow.Text(column+" + "), builder.Operand(c.Arg(1))), "Clear": flow.Text("NULL"),
		}[verb]
		return updating(e, chain, flow.Joined(flow.Text(column+" = "), value))
	}
	return chain
}

// updating gives an upsert's update arm an assignment.
func updating(e *models.Env, chain, assignment *flow.Value) *flow.Value {
	clause := builder.Spaced(flow.Text("ON CONFLICT"), builder.Latest(e, chain, builder.OptionSlot), flow.Text("DO UPDATE"))
	return builder.Chained(builder.Chained(chain, builder.SetSlot, assignment), builder.ConflictSlot, clause)
}
