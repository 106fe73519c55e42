package gorm

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// addGORMGenerics models gorm.G, whose every method leaves its receiver as it is.
func addGORMGenerics(t models.Table) {
	t.Add(entity.GORMPath, "G", func(e *models.Env, c *interp.Call) *flow.Value {
		// It starts a new session, so the handle's conditions are lost.
		chain := withClauses(e, gormRestart(e, gormChain(e, c.Site, c.Arg(0))), c.Arg(1))
		if len(c.TypeArgs) == 0 {
			return gormSession(e, chain)
		}
		return gormSession(e, builder.WithModel(chain, builder.BeanOf(e, entity.GORMMapper, flow.Box(flow.Zero, c.TypeArgs[0]))))
	})
	steps := gormSteps()
	steps["Joins InnerJoins"] = func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		if !builder.MaybeSet(e, c.Last()) {
			return chain
		}
		return builder.Chained(chain, builder.WhereSlot, flow.Unknown())
	}
	steps["Scopes"] = func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		handle := builder.NewHolder(e, builder.Chained(chain, builder.DeferSlot, flow.True))
		builder.ApplyScopes(e, c.Last(), handle, func(scope *flow.Value) *flow.Value {
			e.ApplyOrUnknown(c.Site, scope, statementOf(e, handle))
			return builder.HeldChain(e.State, handle)
		})
		return builder.Chained(builder.HeldChain(e.State, handle), builder.DeferSlot, flow.Zero)
	}
	steps["Set"] = gormAssigners
	for _, owner := range []string{".Interface", ".CreateInterface", ".ChainInterface", ".ExecInterface"} {
		for names, step := range steps {
			t.Add(entity.GORMPath+owner, names, func(e *models.Env, c *interp.Call) *flow.Value {
				return gormSession(e, step(e, c, gormChain(e, c.Site, c.Arg(0))))
			})
		}
		t.AddAs(models.Sink, entity.GORMPath+owner, "First Last Take Find FindInBatches Scan Row Rows Count Exec Create CreateInBatches Update Updates Delete", gormGenericRun)
	}
	for _, owner := range []string{".SetUpdateOnlyInterface", ".SetCreateOrUpdateInterface"} {
		t.AddAs(models.Sink, entity.GORMPath+owner, "Create Update", gormRunAssigned)
	}
}

// gormAssigners is the step of Set. An operation on an association runs statements that are not known.
func gormAssigners(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	list := e.Current(c.Last())
	for _, element := range e.AllElements(list) {
		if slices.ContainsFunc(e.Alternatives(element), func(v *flow.Value) bool {
			return v.Kind == flow.Boxed && v.Type.Is(builder.GORMClausePath+".Association")
		}) {
			return flow.Unknown()
		}
	}
	return builder.Chained(chain, builder.SetSlot, flow.Modelled(builder.Assignments(func(r *flow.Renderer) []builder.Assignment {
		return builder.ClauseAssignments(r, list)
	}), list))
}

// gormRunAssigned runs the statement whose assignments Set was given.
func gormRunAssigned(e *models.Env, c *interp.Call) *flow.Value {
	verb := "UPDATE"
	if c.Method == "Create" {
		verb = "INSERT"
	}
	run, err := gormChange(e, c.Site, builder.WithVerb(gormGenericChain(e, c), verb))
	return models.WithError(c, err, drivers.RowCount(run))
}

// gormGenericChain returns the chain of a call that runs it, which takes the context first.
func gormGenericChain(e *models.Env, c *interp.Call) *flow.Value {
	return builder.OrModel(e, builder.Chained(gormChain(e, c.Site, c.Arg(0)), builder.ContextSlot, c.Arg(1)), builder.Bean{Value: c.Arg(0)})
}

func gormGenericRun(e *models.Env, c *interp.Call) *flow.Value {
	chain := gormGenericChain(e, c)
	var run *statement.Execution
	switch c.Method {
	case "Exec":
		run, _ = gormExec(e, c, chain)
	case "Create", "CreateInBatches":
		run, _ = gormInsert(e, c.Site, chain, builder.BeanOf(e, entity.GORMMapper, models.AsArgument(c, 2)))
	case "Update":
		run, _ = gormSet(e, c.Site, chain, c.Arg(2), c.Arg(3))
	case "Updates":
		b := builder.BeanOf(e, entity.GORMMapper, models.AsArgument(c, 2))
		run, _ = gormWrite(e, c.Site, builder.WithModel(chain, b), b)
	case "Delete":
		run, _ = gormChange(e, c.Site, builder.WithVerb(chain, "DELETE"))
	case "Count":
		run = builder.RunMapped(e, c.Site, builder.Counting(chain))
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	default:
		return gormGenericRead(e, c, builder.RunMapped(e, c.Site, chain))
	}
	return models.WithError(c, drivers.Failure(run), drivers.RowCount(run))
}

func gormGenericRead(e *models.Env, c *interp.Call, run *statement.Execution) *flow.Value {
	switch c.Method {
	case "Scan":
		return drivers.ScanInto(e, run, c.Arg(2), false)
	case "FindInBatches":
		return e.If(run.Matched(), func() *flow.Value {
			return e.Apply(c.Site, c.Last(), gormBatch(e, c, run), flow.Unknown())
		}, func() *flow.Value { return drivers.Failure(run) })
	case "Row", "Rows":
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	}
	rows := run.By(drivers.RowsValue(e, run, c.Result.Members()[0]), flow.Zero, flow.Zero)
	if slices.Contains([]string{"First", "Last", "Take"}, c.Method) {
		return models.WithError(c, drivers.RowError(e, run), rows)
	}
	return models.WithError(c, drivers.Failure(run), rows)
}

// gormBatch returns the rows that FindInBatches gives its function.
func gormBatch(e *models.Env, c *interp.Call, run *statement.Execution) *flow.Value {
	if model := builder.ModelBean(e, gormGenericChain(e, c)); model.Entity != nil {
		return flow.NewList(drivers.RowsValue(e, run, model.Value.Type))
	}
	return flow.NewList(run.Named(""))
}
