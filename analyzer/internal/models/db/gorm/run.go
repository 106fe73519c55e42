package gorm

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// gormFinisher runs a chain, and returns the error that GORM reports.
type gormFinisher func(e *models.Env, c *interp.Call, chain *flow.Value) (run *statement.Execution, err *flow.Value)

func gormFinishers() map[string]gormFinisher {
	return map[string]gormFinisher{
		"First Take Last Find FirstOrInit FirstOrCreate": gormFind, "FindInBatches": gormBatches,
		"Scan": gormScan, "Pluck": gormPluck, "Count": gormCount, "Exec": gormExec,
		"Create CreateInBatches": gormCreate, "Save": gormSave, "Delete": gormDelete,
		"Update UpdateColumn Updates UpdateColumns": gormUpdate,
	}
}

func addGORMFinishers(t models.Table) {
	for names, finish := range gormFinishers() {
		t.AddAs(models.Sink, gormDB, names, func(e *models.Env, c *interp.Call) *flow.Value {
			chain := gormChain(e, c.Site, c.Arg(0))
			run, err := finish(e, c, chain)
			if e.At == nil {
				return flow.Zero
			}
			return gormOutcome(e, gormHandle(e, c.Arg(0), gormAfter(e, c, chain)), run, err)
		})
	}
	for _, owner := range []string{gormDB, gormV1DB} {
		t.AddAs(models.Sink, owner, "Row Rows", func(e *models.Env, c *interp.Call) *flow.Value {
			run := builder.RunMapped(e, c.Site, gormChain(e, c.Site, c.Arg(0)))
			return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
		})
		t.Add(owner, "ScanRows", func(e *models.Env, c *interp.Call) *flow.Value { return drivers.ScanRows(e, c.Arg(1), c.Arg(2), true) })
	}
}

// gormAfter returns the chain that a finisher leaves, in which a destination has become the model.
func gormAfter(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	if slices.Contains([]string{"First", "Take", "Last", "Find"}, c.Method) {
		return builder.OrModel(e, chain, builder.BeanOf(e, entity.GORMMapper, c.Arg(1)))
	}
	return chain
}

func gormOutcome(e *models.Env, handle *flow.Value, run *statement.Execution, err *flow.Value) *flow.Value {
	e.Write(flow.Address(handle, "Error"), err)
	e.Write(flow.Address(handle, "RowsAffected"), drivers.RowCount(run))
	return handle
}

func gormFind(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	destination := builder.BeanOf(e, entity.GORMMapper, c.Arg(1))
	query := whereInline(e, c.Site, builder.OrModel(e, chain, destination), c.Arg(2))
	if !destination.IsList() && destination.Entity == builder.ModelBean(e, query).Entity {
		query = builder.WhereKey(e, query, destination)
	}
	limited := query
	if c.Method != "Find" {
		limited = builder.Chained(query, builder.LimitSlot, flow.True)
	}
	run := builder.RunMapped(e, c.Site, limited)
	err := drivers.ScanInto(e, run, c.Arg(1), c.Method != "Find" && !strings.HasPrefix(c.Method, "FirstOr"))
	if c.Method == "FirstOrCreate" {
		for _, condition := range e.AllElements(c.Arg(2)) {
			query = withExample(e, query, builder.DefaultSlot, condition)
		}
		gormAssignOrMake(e, c.Site, query, run, destination)
	}
	return run, err
}

// setting returns a chain that assigns what another has kept in a slot.
func setting(e *models.Env, chain, from *flow.Value, s builder.Slot) *flow.Value {
	for _, link := range slices.Backward(builder.Links(e, from, s)) {
		chain = builder.Chained(chain, builder.SetSlot, link.Args[1])
	}
	return chain
}

// gormAssignOrMake stores what Assign was given in the row that a query has found, or else inserts one.
func gormAssignOrMake(e *models.Env, site interp.Site, query *flow.Value, search *statement.Execution, destination builder.Bean) {
	var update *statement.Execution
	e.If(search.Matched(), func() *flow.Value {
		if builder.Latest(e, query, builder.ForcedSlot) != flow.Zero && builder.Latest(e, query, builder.JoinSlot) == flow.Zero {
			update = builder.RunMapped(e, site, builder.WithVerb(setting(e, builder.Without(query, builder.RelationSlot), query, builder.ForcedSlot), "UPDATE"))
		}
		return flow.Zero
	}, func() *flow.Value {
		gormHooks(e, site, query, destination, "BeforeSave", "BeforeCreate")
		chain := builder.Insertion(e, builder.Without(query, builder.ColumnSlot), destination)
		builder.RunMapped(e, site, setting(e, setting(e, chain, query, builder.DefaultSlot), query, builder.ForcedSlot))
		builder.GenerateKey(e, destination)
		return flow.Zero
	})
	if update != nil && e.At != nil {
		// The row has just been found, so there is no count for the program to test.
		e.Narrow(update.Outcome, 1<<statement.Found)
	}
}

func gormBatches(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run, err := gormScan(e, c, builder.OrModel(e, chain, builder.BeanOf(e, entity.GORMMapper, c.Arg(1))))
	return run, e.If(run.Matched(), func() *flow.Value {
		return e.Apply(c.Site, c.Last(), gormSession(e, gormStart(e, run.Conn)), flow.Unknown())
	}, func() *flow.Value { return err })
}

func gormScan(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run := builder.RunMapped(e, c.Site, builder.WhereKey(e, chain, builder.ModelBean(e, chain)))
	return run, drivers.ScanInto(e, run, c.Arg(1), false)
}

func gormPluck(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if builder.Latest(e, chain, builder.ColumnSlot) == flow.Zero {
		model, name := builder.ModelBean(e, chain), c.Arg(1)
		chain = builder.Chained(chain, builder.ColumnSlot, models.LazyText(func(r *flow.Renderer) string { return model.ColumnFor(r.Text(name)) }, name))
	}
	run := builder.RunMapped(e, c.Site, chain)
	return run, drivers.ScanInto(e, run, c.Arg(2), false)
}

func gormCount(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run := builder.RunMapped(e, c.Site, builder.Counting(chain))
	drivers.Scan(e, run, c.Arg(1), run.Nth(0))
	return run, drivers.Failure(run)
}

// gormExec leaves out the chain's conditions, as GORM does.
func gormExec(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run := builder.RunChain(e, c.Site, builder.WithRaw(builder.ChainOn(builder.Latest(e, chain, builder.ConnSlot)), c.Site, builder.Fragment(e, c.Arg(len(c.Args)-2), c.Last())))
	return run, drivers.Failure(run)
}

// gormHooks runs the methods by which a model changes itself before it is written.
func gormHooks(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean, names ...string) {
	if b.Entity == nil || b.IsList() {
		return
	}
	for _, name := range names {
		if _, ok := b.Decl.Method(name); ok {
			e.InvokeOrUnknown(site, b.Value, name, gormSession(e, gormStart(e, builder.Latest(e, chain, builder.ConnSlot))))
		}
	}
}

func gormCreate(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	return gormInsert(e, c.Site, chain, builder.BeanOf(e, entity.GORMMapper, c.Arg(1)))
}

func gormInsert(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean) (*statement.Execution, *flow.Value) {
	gormHooks(e, site, chain, b, "BeforeSave", "BeforeCreate")
	run := builder.RunMapped(e, site, builder.Insertion(e, chain, b))
	builder.GenerateKey(e, b)
	saveAssociations(e, site, chain, b)
	return run, drivers.Failure(run)
}

// gormSave is an upsert on the primary key, whatever conditions the chain has: GORM falls back to
// that when its UPDATE matches nothing. Only Select turns the fallback off.
func gormSave(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	b := builder.BeanOf(e, entity.GORMMapper, c.Arg(1))
	switch {
	case b.Entity != nil && !builder.HasKey(e, b):
	case b.IsMap() || !b.IsList() && builder.Latest(e, chain, builder.ColumnSlot) != flow.Zero:
		return gormWrite(e, c.Site, chain, b)
	case builder.Latest(e, chain, builder.ConflictSlot) == flow.Zero:
		chain = builder.Chained(chain, builder.ConflictSlot, flow.Text("ON CONFLICT ("+builder.AllKeys+") DO UPDATE SET "+builder.AllColumns))
	}
	return gormInsert(e, c.Site, chain, b)
}

func gormUpdate(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if len(c.Args) == 2 {
		return gormWrite(e, c.Site, chain, builder.BeanOf(e, entity.GORMMapper, c.Arg(1)))
	}
	return gormSet(e, c.Site, chain, c.Arg(1), c.Arg(2))
}

func gormSet(e *models.Env, site interp.Site, chain, name, value *flow.Value) (*statement.Execution, *flow.Value) {
	model := builder.ModelBean(e, chain)
	column := models.LazyText(func(r *flow.Renderer) string { return entity.Quoted(e, model.ColumnFor(r.Text(name))) }, name)
	return gormChange(e, site, builder.WithVerb(builder.Chained(chain, builder.SetSlot, builder.Assign(column, value)), "UPDATE"))
}

// gormWrite updates the columns of a map, or the fields of a struct that are not zero.
func gormWrite(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean) (*statement.Execution, *flow.Value) {
	chain = builder.OrModel(e, chain, b)
	model := builder.ModelBean(e, chain)
	isModel := model.Value.Unboxed() == b.Value.Unboxed()
	gormHooks(e, site, chain, model, "BeforeSave", "BeforeUpdate")
	chosen := builder.Chooser(e, chain, func(_ *entity.MappedField, v *flow.Value) bool { return builder.MaybeSet(e, v) })
	sets := builder.Written(e, b, model.Entity, func(f *entity.MappedField, v *flow.Value) bool {
		return chosen(f, v) && !f.NoUpdate && (!f.Primary || !isModel)
	})
	return gormChange(e, site, builder.WithVerb(builder.Chained(chain, builder.SetSlot, sets), "UPDATE"))
}

func gormDelete(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	b := builder.BeanOf(e, entity.GORMMapper, c.Arg(1))
	chain = whereInline(e, c.Site, builder.OrModel(e, chain, b), c.Arg(2))
	if builder.ModelBean(e, chain).Value.Unboxed() != b.Value.Unboxed() {
		chain = builder.WhereKey(e, chain, b)
	}
	return gormChange(e, c.Site, builder.WithVerb(chain, "DELETE"))
}

// gormChange runs an UPDATE or DELETE. Of the model, only the primary key is a condition.
func gormChange(e *models.Env, site interp.Site, chain *flow.Value) (*statement.Execution, *flow.Value) {
	model := builder.ModelBean(e, chain)
	// GORM leaves joins out of these statements.
	run := builder.RunMapped(e, site, builder.WhereKey(e, builder.Without(builder.Without(chain, builder.JoinSlot), builder.RelationSlot), model))
	if builder.Latest(e, chain, builder.ReturningSlot) != flow.Zero && model.Entity != nil {
		drivers.ScanInto(e, run, model.Value, false)
	}
	return run, drivers.Failure(run)
}

// addGORMGenerics models gorm.G, whose every method leaves its receiver as it is.
func addGORMGenerics(t models.Table) {
	t.Add(entity.GORMPath, "G", func(e *models.Env, c *interp.Call) *flow.Value {
		chain := withClauses(e, gormChain(e, c.Site, c.Arg(0)), c.Arg(1))
		if len(c.TypeArgs) == 0 {
			return gormSession(e, chain)
		}
		return gormSession(e, builder.WithModel(chain, builder.BeanOf(e, entity.GORMMapper, flow.Box(flow.Zero, c.TypeArgs[0]))))
	})
	steps := gormSteps()
	steps["Joins InnerJoins"] = func(_ *models.Env, _ *interp.Call, chain *flow.Value) *flow.Value {
		return builder.Chained(chain, builder.WhereSlot, flow.Unknown())
	}
	steps["Scopes"] = func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		// A scope is given a Statement, which embeds the handle.
		handle := builder.NewHolder(e, builder.Chained(chain, builder.DeferSlot, flow.True))
		e.Write(flow.Address(handle, "DB"), handle)
		builder.ApplyScopes(e, c.Last(), handle, func(scope *flow.Value) *flow.Value {
			e.ApplyOrUnknown(c.Site, scope, handle)
			return builder.HeldChain(e.State, handle)
		})
		return builder.Chained(builder.HeldChain(e.State, handle), builder.DeferSlot, flow.Zero)
	}
	t.Add(entity.GORMPath+".Statement", "AddClause", func(e *models.Env, c *interp.Call) *flow.Value {
		if handle := e.Resolve(c.Arg(0)); builder.IsHolder(handle) {
			builder.Hold(e, handle, withClauses(e, builder.HeldChain(e.State, handle), flow.NewList(c.Arg(1))))
		}
		return flow.Zero
	})
	for _, owner := range []string{".Interface", ".CreateInterface", ".ChainInterface", ".ExecInterface"} {
		for names, step := range steps {
			t.Add(entity.GORMPath+owner, names, func(e *models.Env, c *interp.Call) *flow.Value {
				return gormSession(e, step(e, c, gormChain(e, c.Site, c.Arg(0))))
			})
		}
		t.AddAs(models.Sink, entity.GORMPath+owner, "First Last Take Find Scan Row Rows Count Exec Create CreateInBatches Update Updates Delete", gormGenericRun)
	}
}

func gormGenericRun(e *models.Env, c *interp.Call) *flow.Value {
	chain := gormChain(e, c.Site, c.Arg(0))
	if builder.Latest(e, chain, builder.ModelSlot) == flow.Zero {
		chain = builder.WithModel(chain, builder.Bean{Value: c.Arg(0)})
	}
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
	case "Row", "Rows":
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	}
	rows := run.By(drivers.RowsValue(e, run, c.Result.Members()[0]), flow.Zero, flow.Zero)
	if slices.Contains([]string{"First", "Last", "Take"}, c.Method) {
		return models.WithError(c, drivers.RowError(e, run), rows)
	}
	return models.WithError(c, drivers.Failure(run), rows)
}
