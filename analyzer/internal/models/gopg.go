package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

const goPG = "github.com/go-pg/pg"

// addGoPG models bun's predecessor, whose queries get their verb from the call that runs them.
func addGoPG(t table) {
	const query = goPG + "/orm.Query"
	for _, owner := range []string{".DB", ".baseDB", ".Tx", ".Conn", ".DBI", "/orm.DB"} {
		t.add(goPG+owner, "Model ModelContext", func(e *Env, c *interp.Call) *flow.Value {
			return e.newHolder(pgModel(e, c, chainOn(e.connection(c))))
		})
		t.add(goPG+owner, "RunInTransaction", beginFunc)
		t.add(goPG+owner, "WithContext WithTimeout", returns(0))
	}
	steps := bunSteps()
	steps["Model"], steps["OnConflict"], steps["Context Deleted AllWithDeleted"] = pgModel, adds(conflictSlot, "ON CONFLICT "), unchanged
	steps["WhereIn WhereInMulti"] = func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return chained(chain, whereSlot, grouped(e.fragment(c.Arg(1), flow.NewList(c.Arg(2)))))
	}
	steps["WhereInOr WithInsert WithUpdate WithDelete WrapWith"] = func(*Env, *interp.Call, *flow.Value) *flow.Value { return flow.Unknown() }
	delete(steps, "WhereGroup")
	steps["WhereGroup WhereOrGroup WhereNotGroup WhereOrNotGroup"] = bunGroup
	for names, step := range steps {
		t.add(query, names, bunMethod(step))
	}
	t.add(query, "Clone", bunClone)
	t.add(goPG, "In Array", returns(0))
	t.add(goPG, "SafeQuery", fragmentExpression)
	t.addAs(Sink, query, "Select First Last SelectAndCount Count Exists Insert Update UpdateNotZero Delete ForceDelete", pgRun)
	t.addAs(Sink, query, "CreateTable", func(e *Env, c *interp.Call) *flow.Value {
		e.declare(e.modelBean(e.bunChain(c.Arg(0))).entity)
		return c.Yield()
	})
}

func pgModel(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	if models := e.elements(c.Last()); len(models) > 0 {
		return withModel(chain, e.beanOf(pgMapper, models[0]))
	}
	return chain
}

func pgRun(e *Env, c *interp.Call) *flow.Value {
	chain, verb := e.bunChain(c.Arg(0)), "SELECT"
	for _, write := range []string{"Insert", "Update", "Delete"} {
		if strings.Contains(c.Method, write) {
			verb = strings.ToUpper(write)
		}
	}
	if c.Method == "UpdateNotZero" {
		chain = chained(chain, optionSlot, flow.Text("OmitZero"))
	}
	chain = e.bunComplete(withVerb(chain, verb))
	if c.Method == "Count" {
		chain = counting(chain)
	}
	run := e.runMapped(c.Site, chain)
	switch {
	case c.Method == "Count":
		return withError(c, failure(run), countRead(run))
	case c.Method == "Exists":
		return withError(c, failure(run), run.Matched())
	case !c.Variadic():
		return e.fetch(run, e.modelBean(chain).value)
	case verb == "SELECT":
		return withError(c, e.bunScan(c, run, chain), rowCount(run))
	}
	return e.bunOutcome(c, run, chain)
}
