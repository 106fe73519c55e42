package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

func addGORMClauses(t table) {
	for _, pkg := range []string{gorm, gormV1} {
		t.add(pkg, "Expr", fragmentExpression)
	}
	t.add(gormClause, "And Or Not", func(e *Env, c *interp.Call) *flow.Value {
		parts, name := e.Current(c.Arg(0)), c.Method
		return newExpression(lazyText(func(r *flow.Renderer) string { return clauseGroup(r, name, parts) }, parts))
	})
	t.add(gormClause, "Assignments", func(e *Env, c *interp.Call) *flow.Value { return e.assignMap(c.Arg(0), e.quoted) })
	t.add(gormClause, "AssignmentColumns", func(e *Env, c *interp.Call) *flow.Value {
		names := e.Current(c.Arg(0))
		return flow.Modelled(assignments(func(r *flow.Renderer) (pairs []assignment) {
			for _, name := range eachText(r, names, (*flow.Renderer).Text) {
				name = e.quoted(name)
				pairs = append(pairs, assignment{name, newExpression(flow.Text("excluded." + name))})
			}
			return pairs
		}), names)
	})
}

// withClauses adds the values of GORM's package clause to a chain.
func (e *Env) withClauses(chain, list *flow.Value) *flow.Value {
	for _, v := range e.elements(list) {
		kind := ""
		if alt := e.Alternatives(v); len(alt) > 0 && alt[0].Kind == flow.Boxed {
			kind = alt[0].Type.Base().Name
		}
		text := lazyText(func(r *flow.Renderer) string { return clauseText(r, v) }, v)
		switch name, own := strings.CutPrefix(kind, gormClause+"."); {
		case name == "OnConflict":
			chain = chained(chain, conflictSlot, text)
		case name == "Returning":
			chain = chained(chain, returningSlot, flow.Text("*"))
		case name == "Locking", name == "OrderBy", name == "Limit", name == "Insert", !own && strings.HasPrefix(kind, "gorm.io/"):
		default:
			chain = chained(chain, whereSlot, grouped(text))
		}
	}
	return chain
}

// clauseText renders a value of GORM's package clause.
func clauseText(r *flow.Renderer, v *flow.Value) string {
	if v = r.Decide(v); v == nil {
		return ""
	}
	if v.Unboxed().Model == (expression{}) {
		return r.Text(v.Unboxed().Args[0])
	}
	if v.Kind != flow.Boxed || !strings.HasPrefix(v.Type.Base().Name, gormClause) {
		return r.Text(v)
	}
	content := r.Snapshot(v)
	part := func(name string) *flow.Value { return r.Resolve(flow.Part(content, name)) }
	switch name := program.ShortName(v.Type.Base().Name); name {
	case "Expr", "NamedExpr":
		return substitute(r, r.Text(part("SQL")), part("Vars"))
	case "Column", "Table":
		return clauseColumn(r, content)
	case "IN":
		return comparison(r, clauseText(r, part("Column")), "IN", part("Values"))
	case "Where", "AndConditions", "OrConditions", "NotConditions":
		return clauseGroup(r, strings.TrimSuffix(name, "Conditions"), part("Exprs"))
	case "OnConflict":
		return onConflict(r, part)
	default:
		if operator := comparators[name]; operator != "" {
			return comparison(r, clauseText(r, part("Column")), operator, part("Value"))
		}
	}
	return r.Hole(v)
}

func clauseColumn(r *flow.Renderer, column *flow.Value) string {
	text := joinFilled(".", r.Text(flow.Part(column, "Table")), r.Text(flow.Part(column, "Name")))
	return strings.NewReplacer("~~~ct~~~", ownAlias, "~~~py~~~", ownKey).Replace(text)
}

func clauseGroup(r *flow.Renderer, name string, list *flow.Value) string {
	parts := eachText(r, list, func(r *flow.Renderer, v *flow.Value) string { return groupedText(clauseText(r, v)) })
	switch name {
	case "Or":
		return wrapped(joinFilled(" OR ", parts...))
	case "Not":
		return headed("NOT", wrapped(joinFilled(" AND ", parts...)))
	}
	return joinFilled(" AND ", parts...)
}

func onConflict(r *flow.Renderer, part func(string) *flow.Value) string {
	target := wrapped(strings.Join(eachText(r, part("Columns"), clauseColumn), ", "))
	if name := r.Text(part("OnConstraint")); name != "" {
		target = "ON CONSTRAINT " + name
	}
	if r.Truth(part("DoNothing")) == flow.Yes {
		return joinFilled(" ", "ON CONFLICT", target, "DO NOTHING")
	}
	if target == "" {
		target = wrapped(allKeys)
	}
	sets := allColumns
	if r.Truth(part("UpdateAll")) == flow.No {
		sets = clauseSet(r, part("DoUpdates"))
	}
	return joinFilled(" ", "ON CONFLICT", target, "DO UPDATE SET", sets, headed("WHERE", clauseGroup(r, "And", flow.Part(part("Where"), "Exprs"))))
}

func clauseSet(r *flow.Renderer, set *flow.Value) string {
	if set = r.Decide(set); set == nil {
		return ""
	}
	if pairs, ok := set.Model.(assignments); ok {
		return setText(r, pairs(r))
	}
	return strings.Join(eachText(r, set, func(r *flow.Renderer, v *flow.Value) string {
		return r.Text(flow.Part(flow.Part(v, "Column"), "Name")) + " = " + valueText(r, flow.Part(v, "Value"))
	}), ", ")
}
