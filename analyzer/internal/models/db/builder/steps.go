package builder

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
)

// The methods that several builders have in the same form.

// InPlace makes the model of a method that changes its receiver and returns it.
func InPlace(step ChainStep) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		return Hold(e, c.Arg(0), step(e, c, HeldChain(e.State, c.Arg(0))))
	}
}

// Keywords spells a method's name as SQL: LeftJoin is LEFT JOIN.
func Keywords(method string) *flow.Value {
	return flow.Text(strings.ToUpper(strings.ReplaceAll(entity.Snake(method), "_", " ")))
}

// StartsStatement is the step of a method that is named after a verb, and takes a SELECT's columns or
// the table of any other statement.
func StartsStatement(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	verb, _, _ := strings.Cut(Keywords(c.Method).Name, " ")
	chain, names := WithVerb(chain, verb), c.Last()
	if c.Variadic() {
		names = CommaList(e, names)
	}
	if verb == "SELECT" {
		return Chained(Without(chain, ColumnSlot), ColumnSlot, names)
	}
	return Chained(chain, TableSlot, names)
}

// AddsCondition makes the step of a method that takes a condition, or a fragment and its arguments.
func AddsCondition(s Slot) ChainStep {
	return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return Chained(chain, s, Grouped(Predicate(e, c.Site, c.Arg(1), c.Arg(2))))
	}
}

func SetsColumn(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return Chained(chain, SetSlot, Assign(c.Arg(1), c.Arg(2)))
}

func SetsColumns(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return Chained(chain, SetSlot, AssignMap(e, c.Arg(1), strings.TrimSpace))
}

func AddsRow(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return Chained(chain, RowSlot, RowText(e, c.Arg(1)))
}

// CombinesConditions is the model of And and Or, as functions or as methods of a condition.
func CombinesConditions(e *models.Env, c *interp.Call) *flow.Value {
	parts := e.Current(c.Last())
	if c.Recv != nil {
		parts = e.Appended(flow.NewList(models.AsArgument(c, 0)), parts)
	}
	return NewExpression(Combined(parts, strings.ToUpper(c.Method)))
}

func Combined(conditions *flow.Value, word string) *flow.Value {
	return models.LazyText(func(r *flow.Renderer) string {
		return Wrapped(models.JoinFilled(" "+word+" ", models.EachText(r, conditions, func(r *flow.Renderer, v *flow.Value) string { return GroupedText(PredicateText(r, v)) })...))
	}, conditions)
}
