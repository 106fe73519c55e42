package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// The methods that several builders have in the same form.

// inPlace makes the model of a method that changes its receiver and returns it.
func inPlace(step chainStep) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		return e.hold(c.Arg(0), step(e, c, heldChain(e.State, c.Arg(0))))
	}
}

// keywords spells a method's name as SQL: LeftJoin is LEFT JOIN.
func keywords(method string) *flow.Value {
	return flow.Text(strings.ToUpper(strings.ReplaceAll(snake(method), "_", " ")))
}

// startsStatement is the step of a method that is named after a verb, and takes a SELECT's columns or
// the table of any other statement.
func startsStatement(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	verb, _, _ := strings.Cut(keywords(c.Method).Name, " ")
	chain, names := withVerb(chain, verb), c.Last()
	if c.Variadic() {
		names = e.commaList(names)
	}
	if verb == "SELECT" {
		return chained(without(chain, columnSlot), columnSlot, names)
	}
	return chained(chain, tableSlot, names)
}

// addsCondition makes the step of a method that takes a condition, or a fragment and its arguments.
func addsCondition(s slot) chainStep {
	return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return chained(chain, s, grouped(e.predicate(c.Site, c.Arg(1), c.Arg(2))))
	}
}

func setsColumn(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return chained(chain, setSlot, assign(c.Arg(1), c.Arg(2)))
}

func setsColumns(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return chained(chain, setSlot, e.assignMap(c.Arg(1), strings.TrimSpace))
}

func addsRow(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return chained(chain, rowSlot, e.rowText(c.Arg(1)))
}

// combinesConditions is the model of And and Or, as functions or as methods of a condition.
func combinesConditions(e *Env, c *interp.Call) *flow.Value {
	parts := e.Current(c.Last())
	if c.Recv != nil {
		parts = e.Appended(flow.NewList(asArgument(c, 0)), parts)
	}
	return newExpression(combined(parts, strings.ToUpper(c.Method)))
}

func combined(conditions *flow.Value, word string) *flow.Value {
	return lazyText(func(r *flow.Renderer) string {
		return wrapped(joinFilled(" "+word+" ", eachText(r, conditions, func(r *flow.Renderer, v *flow.Value) string { return groupedText(predicateText(r, v)) })...))
	}, conditions)
}
