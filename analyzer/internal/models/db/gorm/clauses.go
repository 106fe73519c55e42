package gorm

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
)

var gormClausesRows = []models.Row{
	{Owner: entity.GORMPath, Names: "Expr", Model: builder.FragmentExpression},
	{Owner: entity.GORMV1Path, Names: "Expr", Model: builder.FragmentExpression},
}

func addGORMClauses(t models.Table) {
	t.AddRows("", gormClausesRows)
	t.Add(builder.GORMClausePath, "And Or Not", func(e *models.Env, c *interp.Call) *flow.Value {
		parts, name := e.Current(c.Arg(0)), c.Method
		return builder.NewExpression(models.LazyText(func(r *flow.Renderer) string { return builder.ClauseGroup(r, name, parts) }, parts))
	})
	t.Add(builder.GORMClausePath, "Assignments", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.AssignMap(e, c.Arg(0), func(name string) string { return entity.Quoted(e, name) })
	})
	t.Add(builder.GORMClausePath, "AssignmentColumns", func(e *models.Env, c *interp.Call) *flow.Value {
		names := e.Current(c.Arg(0))
		return flow.Modelled(builder.Assignments(func(r *flow.Renderer) (pairs []builder.Assignment) {
			for _, name := range models.EachText(r, names, (*flow.Renderer).Text) {
				name = entity.Quoted(e, name)
				pairs = append(pairs, builder.Assignment{Column: name, Value: builder.NewExpression(flow.Text("excluded." + name))})
			}
			return pairs
		}), names)
	})
}

// withClauses adds the values of GORM's package clause to a chain.
func withClauses(e *models.Env, chain, list *flow.Value) *flow.Value {
	for _, v := range e.AllElements(list) {
		kind := ""
		if alt := e.Alternatives(v); len(alt) > 0 && alt[0].Kind == flow.Boxed {
			kind = alt[0].Type.Base().Name
		}
		text := models.LazyText(func(r *flow.Renderer) string { return builder.ClauseText(r, v) }, v)
		switch name, own := strings.CutPrefix(kind, builder.GORMClausePath+"."); {
		case name == "OnConflict":
			chain = builder.Chained(chain, builder.ConflictSlot, text)
		case name == "Returning":
			chain = builder.Chained(chain, builder.ReturningSlot, flow.Text("*"))
		case name == "Locking", name == "OrderBy", name == "Limit", name == "Insert", !own && strings.HasPrefix(kind, "gorm.io/"):
		default:
			chain = builder.Chained(chain, builder.WhereSlot, builder.Grouped(text))
		}
	}
	return chain
}
