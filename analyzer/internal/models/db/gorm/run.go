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
	limited := builder.WithJoinedColumns(query)
	if c.Method != "Find" {
		limited = builder.Chained(limited, builder.LimitSlot, flow.True)
	}
	run := builder.RunMapped(e, c.Site, limited)
	err := drivers.ScanInto(e, run, c.Arg(1), c.Method != "Find" && !strings.HasPrefix(c.Method, "FirstOr"))
	preload(e, c.Site, query, run, destination)
	if e.At != nil && destination.HasMethod("AfterFind") {
		hooksIf(e, c.Site, chain, destination, run.Matched(), "AfterFind")
	}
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
		return e.Apply(c.Site, c.Last(), gormSession(e, gormRestart(e, chain)), flow.Unknown())
	}, func() *flow.Value { return err })
}

func gormScan(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run := builder.RunMapped(e, c.Site, builder.WhereKey(e, builder.WithJoinedColumns(chain), builder.ModelBean(e, chain)))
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

func gormCreate(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	return gormInsert(e, c.Site, chain, builder.BeanOf(e, entity.GORMMapper, c.Arg(1)))
}

func gormInsert(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean) (*statement.Execution, *flow.Value) {
	chain = gormHooks(e, site, chain, b, "BeforeSave", "BeforeCreate")
	run := builder.RunMapped(e, site, builder.Insertion(e, chain, withParents(e, chain, b)))
	builder.GenerateKey(e, b)
	saveChildren(e, site, chain, b, flow.FromCaller|flow.FromRow)
	afterWrite(e, site, chain, b, run, "AfterCreate", "AfterSave")
	return run, drivers.Failure(run)
}

// gormSave is an upsert on the primary key, whatever conditions the chain has: GORM falls back to
// that when its UPDATE matches nothing. Only Select turns the fallback off, and a row that has just been
// read does not need it.
func gormSave(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	b := builder.BeanOf(e, entity.GORMMapper, c.Arg(1))
	switch {
	case b.Entity != nil && !builder.HasKey(e, b):
	case b.IsMap() || !b.IsList() && builder.Latest(e, chain, builder.ColumnSlot) != flow.Zero:
		return gormWrite(e, c.Site, chain, b)
	case builder.Latest(e, chain, builder.WhereSlot) == flow.Zero && wasLoaded(e, b):
		run, err := gormWrite(e, c.Site, builder.Chained(chain, builder.ColumnSlot, flow.Text("*")), withParents(e, chain, b))
		saveChildren(e, c.Site, chain, b, flow.FromCaller|flow.FromRow)
		return run, err
	case builder.Latest(e, chain, builder.ConflictSlot) == flow.Zero:
		chain = builder.Chained(chain, builder.ConflictSlot, flow.Text("ON CONFLICT ("+builder.AllKeys+") DO UPDATE SET "+builder.AllColumns))
	}
	return gormInsert(e, c.Site, chain, b)
}

// wasLoaded reports whether a struct's primary key is, on every path, that of a row which was read from its table.
func wasLoaded(e *models.Env, b builder.Bean) bool {
	return b.Entity != nil && !b.IsList() && len(builder.FieldValues(e, b, func(f *entity.MappedField, v *flow.Value) bool {
		return f.Primary && slices.ContainsFunc(e.Alternatives(v), func(key *flow.Value) bool {
			source, plain := statement.PlainSource(key)
			return !plain || source.Column != f.Column || source.Ref.Table.Name != strings.Trim(b.Table, "\"`")
		})
	})) == 0
}

// gormUpdate also stores the children of the model, whatever conditions the chain has.
func gormUpdate(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if strings.HasPrefix(c.Method, "UpdateColumn") {
		chain = withoutHooks(chain)
	}
	if len(c.Args) == 2 {
		b := builder.BeanOf(e, entity.GORMMapper, c.Arg(1))
		saveChildren(e, c.Site, chain, builder.ModelBean(e, builder.OrModel(e, chain, b)), flow.FromCaller)
		return gormWrite(e, c.Site, chain, b)
	}
	saveChildren(e, c.Site, chain, builder.ModelBean(e, chain), flow.FromCaller)
	return gormSet(e, c.Site, chain, c.Arg(1), c.Arg(2))
}

func gormSet(e *models.Env, site interp.Site, chain, name, value *flow.Value) (*statement.Execution, *flow.Value) {
	model := builder.ModelBean(e, chain)
	chain = gormHooks(e, site, chain, model, "BeforeSave", "BeforeUpdate")
	column := models.LazyText(func(r *flow.Renderer) string { return entity.Quoted(e, model.ColumnFor(r.Text(name))) }, name)
	return gormChange(e, site, builder.WithVerb(builder.Chained(chain, builder.SetSlot, builder.Assign(column, value)), "UPDATE"), "AfterUpdate", "AfterSave")
}

// gormWrite updates the columns of a map, or the fields of a struct that are not zero.
func gormWrite(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean) (*statement.Execution, *flow.Value) {
	chain = builder.OrModel(e, chain, b)
	model := builder.ModelBean(e, chain)
	isModel := model.Value.Unboxed() == b.Value.Unboxed()
	chain = gormHooks(e, site, chain, model, "BeforeSave", "BeforeUpdate")
	chosen := builder.Chooser(e, chain, func(_ *entity.MappedField, v *flow.Value) bool { return builder.MaybeSet(e, v) })
	sets := builder.Written(e, b, model.Entity, func(f *entity.MappedField, v *flow.Value) bool {
		return chosen(f, v) && !f.NoUpdate && (!f.Primary || !isModel)
	})
	return gormChange(e, site, builder.WithVerb(builder.Chained(chain, builder.SetSlot, sets), "UPDATE"), "AfterUpdate", "AfterSave")
}

func gormDelete(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	b := builder.BeanOf(e, entity.GORMMapper, c.Arg(1))
	chain = whereInline(e, c.Site, builder.OrModel(e, orNamedTable(e, chain, c.Arg(1)), b), c.Arg(2))
	if builder.ModelBean(e, chain).Value.Unboxed() != b.Value.Unboxed() {
		chain = builder.WhereKey(e, chain, b)
	}
	chain = gormHooks(e, c.Site, chain, b, "BeforeDelete")
	deleteAssociations(e, c.Site, chain, b)
	run, err := gormChange(e, c.Site, builder.WithVerb(chain, "DELETE"))
	afterWrite(e, c.Site, chain, b, run, "AfterDelete")
	return run, err
}

// gormChange runs an UPDATE or DELETE, and then the model's hooks. Of the model, only the primary key is a condition.
func gormChange(e *models.Env, site interp.Site, chain *flow.Value, hooks ...string) (*statement.Execution, *flow.Value) {
	model := builder.ModelBean(e, chain)
	// GORM leaves joins out of these statements.
	run := builder.RunMapped(e, site, builder.WhereKey(e, builder.Without(builder.Without(chain, builder.JoinSlot), builder.RelationSlot), model))
	if builder.Latest(e, chain, builder.ReturningSlot) != flow.Zero && model.Entity != nil {
		drivers.ScanInto(e, run, model.Value, false)
	}
	afterWrite(e, site, chain, model, run, hooks...)
	return run, drivers.Failure(run)
}
