package bun

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
)

const pgQuery = entity.GoPGPath + "/orm.Query"

var goPGRows = []models.Row{
	{Owner: pgQuery, Names: "Clone", Model: bunClone},
	{Owner: entity.GoPGPath, Names: "In Array", Model: models.Returns(0)},
	{Owner: entity.GoPGPath, Names: "SafeQuery", Model: builder.FragmentExpression},
	{Owner: pgQuery, Names: "Select First Last SelectAndCount Count Exists Insert Update UpdateNotZero Delete ForceDelete", Model: pgRun, Role: models.Sink},
}

// addGoPG models bun's predecessor, whose queries get their verb from the call that runs them.
func addGoPG(t models.Table) {
	for _, owner := range []string{".DB", ".baseDB", ".Tx", ".Conn", ".DBI", "/orm.DB"} {
		t.Add(entity.GoPGPath+owner, "Model ModelContext", func(e *models.Env, c *interp.Call) *flow.Value {
			return builder.NewHolder(e, pgModel(e, c, builder.ChainOn(e.Connection(c))))
		})
		t.Add(entity.GoPGPath+owner, "RunInTransaction", models.BeginFunc)
		t.Add(entity.GoPGPath+owner, "WithContext WithTimeout", models.Returns(0))
	}
	steps := bunSteps()
	steps["Model"], steps["OnConflict"], steps["Context Deleted AllWithDeleted"] = pgModel, builder.Adds(builder.ConflictSlot, "ON CONFLICT "), builder.Unchanged
	steps["WhereIn WhereInMulti"] = func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return builder.Chained(chain, builder.WhereSlot, builder.Grouped(builder.Fragment(e, c.Arg(1), flow.NewList(c.Arg(2)))))
	}
	steps["WhereInOr WithInsert WithUpdate WithDelete WrapWith"] = func(*models.Env, *interp.Call, *flow.Value) *flow.Value { return flow.Unknown() }
	delete(steps, "WhereGroup")
	steps["WhereGroup WhereOrGroup WhereNotGroup WhereOrNotGroup"] = bunGroup
	for names, step := range steps {
		t.Add(pgQuery, names, bunMethod(step))
	}
	t.AddRows("", goPGRows)
	t.AddAs(models.Sink, pgQuery, "CreateTable", func(e *models.Env, c *interp.Call) *flow.Value {
		entity.Declare(e, builder.ModelBean(e, bunChain(e, c.Arg(0))).Entity)
		return c.Yield()
	})
}

func pgModel(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	if structs := e.AllElements(c.Last()); len(structs) > 0 {
		return builder.WithModel(chain, builder.BeanOf(e, entity.PgMapper, structs[0]))
	}
	return chain
}

func pgRun(e *models.Env, c *interp.Call) *flow.Value {
	chain, verb := bunChain(e, c.Arg(0)), "SELECT"
	for _, write := range []string{"Insert", "Update", "Delete"} {
		if strings.Contains(c.Method, write) {
			verb = strings.ToUpper(write)
		}
	}
	if c.Method == "UpdateNotZero" {
		chain = builder.Chained(chain, builder.OptionSlot, flow.Text("OmitZero"))
	}
	chain = bunComplete(e, builder.WithVerb(chain, verb))
	if c.Method == "Count" {
		chain = builder.Counting(chain)
	}
	run := builder.RunMapped(e, c.Site, chain)
	switch {
	case c.Method == "Count":
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	case c.Method == "Exists":
		return models.WithError(c, drivers.Failure(run), run.Matched())
	case !c.Variadic():
		return builder.Fetch(e, run, builder.ModelBean(e, chain).Value)
	case verb == "SELECT":
		return models.WithError(c, bunScan(e, c, run, chain), drivers.RowCount(run))
	}
	return bunOutcome(e, c, run, chain)
}
