package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const (
	gormV1   = "github.com/jinzhu/gorm"
	gormV1DB = gormV1 + ".DB"
)

// addGORMV1 models the first GORM, where it differs from the second: no method changes its receiver,
// scopes run at once, each condition is in parentheses, and a write needs no condition.
func addGORMV1(t table) {
	add := func(names string, step chainStep) {
		t.add(gormV1DB, names, func(e *Env, c *interp.Call) *flow.Value {
			return e.gormSession(step(e, c, e.gormChain(c.Site, c.Arg(0))))
		})
	}
	for names, step := range gormSteps() {
		add(names, step)
	}
	add("Debug LogMode InstantSet BlockGlobalUpdate", unchanged)
	add("Where", gormWhere(whereSlot, grouped))
	add("Or", func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		// An alternative stands beside all the plain conditions, even those that come after it.
		return chained(gormWhere(orSlot, grouped)(e, c, chained(chain, deferSlot, flow.True)), deferSlot, flow.Zero)
	})
	add("New", func(e *Env, _ *interp.Call, chain *flow.Value) *flow.Value {
		return e.gormStart(e.latest(chain, connSlot))
	})
	add("Scopes", func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		handle := e.gormSession(chain)
		e.gormScopes(c, handle)
		return heldChain(e.State, handle)
	})
	t.add(gormV1DB, "Begin BeginTx", gormBegin)
	t.add(gormV1DB, "Transaction", gormTransaction)
	t.add(gormV1DB, "Rollback RollbackUnlessCommitted QueryExpr", returns(0))
	t.add(gormV1DB, "SubQuery", func(e *Env, c *interp.Call) *flow.Value {
		return newExpression(flow.Joined(flow.Joined(flow.Text("("), chainText(e.gormChain(c.Site, c.Arg(0)))), flow.Text(")")))
	})
	t.add(gormV1DB, "RecordNotFound", func(e *Env, c *interp.Call) *flow.Value { return e.errorIs(e.field(c.Arg(0), "Error"), e.noRows, 0) })
	t.add(gormV1, "IsRecordNotFoundError", isNoRows)
	t.addAs(Sink, gormV1DB, "AutoMigrate CreateTable", migrates(gormMapper))

	finishers := gormFinishers()
	finishers["Save"], finishers["Related"] = gormV1Save, gormRelated
	finishers["Update UpdateColumn Updates UpdateColumns"] = gormV1Update
	for names, finish := range finishers {
		t.addAs(Sink, gormV1DB, names, func(e *Env, c *interp.Call) *flow.Value {
			chain := e.gormChain(c.Site, c.Arg(0))
			run, err := finish(e, c, without(chain, guardSlot))
			if e.At == nil {
				return flow.Zero
			}
			if (c.Method == "Find" || c.Method == "Scan") && !e.beanOf(gormMapper, c.Arg(1)).isList() {
				err = e.rowError(run)
			}
			return e.gormOutcome(e.gormSession(e.gormAfter(c, chain)), run, err)
		})
	}
}

// gormV1Save updates a row that has a key. Unlike its successor, it keeps to the chain's conditions.
func gormV1Save(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if b := e.beanOf(gormMapper, c.Arg(1)); e.hasKey(b) && len(e.links(chain, whereSlot)) > 0 {
		return e.gormWrite(c.Site, chain, b)
	}
	return gormSave(e, c, chain)
}

func gormV1Update(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	args := []*flow.Value{c.Arg(1)}
	if !strings.HasSuffix(c.Method, "s") {
		args = e.elements(c.Arg(1))
	}
	switch len(args) {
	case 0:
		args = []*flow.Value{flow.Unknown()}
	case 2:
		return e.gormSet(c.Site, chain, args[0], args[1])
	}
	return e.gormWrite(c.Site, chain, e.beanOf(gormMapper, args[0]))
}

// gormRelated reads the rows of a relation that it finds by the destination's type, or by a name.
func gormRelated(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	owner, destination := e.modelBean(chain), e.beanOf(gormMapper, c.Arg(1))
	var r *relation
	if owner.entity != nil && destination.entity != nil {
		r = &relation{name: destination.typeName(), target: destination.entity, many: destination.isList()}
		for _, name := range e.names(c.Arg(2)) {
			if r.foreignKey = name; owner.relation(name) != nil {
				r = owner.relation(name)
				break
			}
		}
	}
	run := e.runMapped(c.Site, e.relatedRows(chain, owner, r))
	return run, e.fetch(run, c.Arg(1))
}
