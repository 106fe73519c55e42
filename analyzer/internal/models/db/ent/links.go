package ent

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// link runs what a step such as AddBoxIDs or AddBoxes adds to a mutation: a write to the table that stores the edge.
func link(e *models.Env, c *interp.Call, en *entEntity) {
	name, byID := strings.CutSuffix(strings.TrimPrefix(c.Method, "Add"), "IDs")
	for _, f := range edgeFields(en) {
		if f.Name != name && (!byID || naming.Singular(strings.ToLower(f.Name)) != strings.ToLower(name)) {
			continue
		}
		edge, target := edgeNamed(e, en, f.Name), entityNamed(e, entity.StructType(f.Type).Name)
		if edge == nil || target == nil || !e.InRequest() {
			return
		}
		for _, key := range e.AllElements(c.Last()) {
			if !byID {
				key = e.FieldOf(key, "ID")
			}
			linkOne(e, c, edge, target, e.Snapshot(key))
		}
	}
}

func linkOne(e *models.Env, c *interp.Call, edge *entEdge, target *entEntity, key *flow.Value) {
	if key.Has&(flow.FromCaller|flow.FromRow) == 0 {
		return
	}
	declareEnt(e, target)
	if edge.junction == "" {
		// The row that it is given to is judged by its own statement.
		chain := builder.Chained(entChain(e, c, target, "UPDATE"), builder.SetSlot, builder.Assign(flow.Text(edge.to), flow.Something("ID")))
		builder.RunChain(e, c.Site, builder.Chained(chain, builder.WhereSlot, builder.OwnColumnIs(builder.OwnKey, key)))
	} else if key.Has&flow.FromCaller != 0 {
		// The schema lacks the junction.
		e.Execute(statement.Request{Site: c.Site, Text: flow.Unknown()})
	}
}
