package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// gormFinisher runs a chain, and returns the error that GORM reports.
type gormFinisher func(e *Env, c *interp.Call, chain *flow.Value) (run *statement.Execution, err *flow.Value)

func gormFinishers() map[string]gormFinisher {
	return map[string]gormFinisher{
		"First Take Last Find FirstOrInit FirstOrCreate": gormFind, "FindInBatches": gormBatches,
		"Scan": gormScan, "Pluck": gormPluck, "Count": gormCount, "Exec": gormExec,
		"Create CreateInBatches": gormCreate, "Save": gormSave, "Delete": gormDelete,
		"Update UpdateColumn Updates UpdateColumns": gormUpdate,
	}
}

func addGORMFinishers(t table) {
	for names, finish := range gormFinishers() {
		t.addAs(Sink, gormDB, names, func(e *Env, c *interp.Call) *flow.Value {
			chain := e.gormChain(c.Site, c.Arg(0))
			run, err := finish(e, c, chain)
			if e.At == nil {
				return flow.Zero
			}
			return e.gormOutcome(e.gormHandle(c.Arg(0), e.gormAfter(c, chain)), run, err)
		})
	}
	for _, owner := range []string{gormDB, gormV1DB} {
		t.addAs(Sink, owner, "Row Rows", func(e *Env, c *interp.Call) *flow.Value {
			run := e.runMapped(c.Site, e.gormChain(c.Site, c.Arg(0)))
			return withError(c, failure(run), newResult(run))
		})
		t.add(owner, "ScanRows", func(e *Env, c *interp.Call) *flow.Value { return e.scanRows(c.Arg(1), c.Arg(2), true) })
	}
}

// gormAfter returns the chain that a finisher leaves, in which a destination has become the model.
func (e *Env) gormAfter(c *interp.Call, chain *flow.Value) *flow.Value {
	if slices.Contains([]string{"First", "Take", "Last", "Find"}, c.Method) {
		return e.orModel(chain, e.beanOf(gormMapper, c.Arg(1)))
	}
	return chain
}

func (e *Env) gormOutcome(handle *flow.Value, run *statement.Execution, err *flow.Value) *flow.Value {
	e.Write(flow.Address(handle, "Error"), err)
	e.Write(flow.Address(handle, "RowsAffected"), rowCount(run))
	return handle
}

// scanRows stores the rows of a cursor in a destination. It returns nil for a cursor that is not known.
func (e *Env) scanRows(cursor, destination *flow.Value, one bool) *flow.Value {
	r, holder := modelOf[*result](e, cursor)
	if holder == nil {
		return nil
	}
	return e.scanInto(r.Execution, destination, one)
}

func gormFind(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	destination := e.beanOf(gormMapper, c.Arg(1))
	query := e.whereInline(c.Site, e.orModel(chain, destination), c.Arg(2))
	if !destination.isList() && destination.entity == e.modelBean(query).entity {
		query = e.whereKey(query, destination)
	}
	limited := query
	if c.Method != "Find" {
		limited = chained(query, limitSlot, flow.True)
	}
	run := e.runMapped(c.Site, limited)
	err := e.scanInto(run, c.Arg(1), c.Method != "Find" && !strings.HasPrefix(c.Method, "FirstOr"))
	if c.Method == "FirstOrCreate" {
		for _, condition := range e.elements(c.Arg(2)) {
			query = e.withExample(query, defaultSlot, condition)
		}
		e.gormAssignOrMake(c.Site, query, run, destination)
	}
	return run, err
}

// setting returns a chain that assigns what another has kept in a slot.
func (e *Env) setting(chain, from *flow.Value, s slot) *flow.Value {
	for _, link := range slices.Backward(e.links(from, s)) {
		chain = chained(chain, setSlot, link.Args[1])
	}
	return chain
}

// gormAssignOrMake stores what Assign was given in the row that a query has found, or else inserts one.
func (e *Env) gormAssignOrMake(site interp.Site, query *flow.Value, search *statement.Execution, destination bean) {
	var update *statement.Execution
	e.If(search.Matched(), func() *flow.Value {
		if e.latest(query, forcedSlot) != flow.Zero && e.latest(query, joinSlot) == flow.Zero {
			update = e.runMapped(site, withVerb(e.setting(without(query, relationSlot), query, forcedSlot), "UPDATE"))
		}
		return flow.Zero
	}, func() *flow.Value {
		e.gormHooks(site, query, destination, "BeforeSave", "BeforeCreate")
		chain := e.insertion(without(query, columnSlot), destination)
		e.runMapped(site, e.setting(e.setting(chain, query, defaultSlot), query, forcedSlot))
		e.generateKey(destination)
		return flow.Zero
	})
	if update != nil && e.At != nil {
		// The row has just been found, so there is no count for the program to test.
		e.Narrow(update.Outcome, 1<<statement.Found)
	}
}

func gormBatches(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run, err := gormScan(e, c, e.orModel(chain, e.beanOf(gormMapper, c.Arg(1))))
	return run, e.If(run.Matched(), func() *flow.Value {
		return e.Apply(c.Site, c.Last(), e.gormSession(e.gormStart(run.Conn)), flow.Unknown())
	}, func() *flow.Value { return err })
}

func gormScan(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run := e.runMapped(c.Site, e.whereKey(chain, e.modelBean(chain)))
	return run, e.scanInto(run, c.Arg(1), false)
}

func gormPluck(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if e.latest(chain, columnSlot) == flow.Zero {
		model, name := e.modelBean(chain), c.Arg(1)
		chain = chained(chain, columnSlot, lazyText(func(r *flow.Renderer) string { return model.columnFor(r.Text(name)) }, name))
	}
	run := e.runMapped(c.Site, chain)
	return run, e.scanInto(run, c.Arg(2), false)
}

func gormCount(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run := e.runMapped(c.Site, counting(chain))
	e.scan(run, c.Arg(1), run.Nth(0))
	return run, failure(run)
}

// gormExec leaves out the chain's conditions, as GORM does.
func gormExec(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	run := e.runChain(c.Site, withRaw(chainOn(e.latest(chain, connSlot)), c.Site, e.fragment(c.Arg(len(c.Args)-2), c.Last())))
	return run, failure(run)
}

// gormHooks runs the methods by which a model changes itself before it is written.
func (e *Env) gormHooks(site interp.Site, chain *flow.Value, b bean, names ...string) {
	if b.entity == nil || b.isList() {
		return
	}
	for _, name := range names {
		if _, ok := b.decl.Method(name); ok {
			e.invoked(site, b.value, name, e.gormSession(e.gormStart(e.latest(chain, connSlot))))
		}
	}
}

func gormCreate(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	return e.gormInsert(c.Site, chain, e.beanOf(gormMapper, c.Arg(1)))
}

func (e *Env) gormInsert(site interp.Site, chain *flow.Value, b bean) (*statement.Execution, *flow.Value) {
	e.gormHooks(site, chain, b, "BeforeSave", "BeforeCreate")
	run := e.runMapped(site, e.insertion(chain, b))
	e.generateKey(b)
	e.saveAssociations(site, chain, b)
	return run, failure(run)
}

// gormSave is an upsert on the primary key, whatever conditions the chain has: GORM falls back to
// that when its UPDATE matches nothing. Only Select turns the fallback off.
func gormSave(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	b := e.beanOf(gormMapper, c.Arg(1))
	switch {
	case b.entity != nil && !e.hasKey(b):
	case b.isMap() || !b.isList() && e.latest(chain, columnSlot) != flow.Zero:
		return e.gormWrite(c.Site, chain, b)
	case e.latest(chain, conflictSlot) == flow.Zero:
		chain = chained(chain, conflictSlot, flow.Text("ON CONFLICT ("+allKeys+") DO UPDATE SET "+allColumns))
	}
	return e.gormInsert(c.Site, chain, b)
}

func gormUpdate(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if len(c.Args) == 2 {
		return e.gormWrite(c.Site, chain, e.beanOf(gormMapper, c.Arg(1)))
	}
	return e.gormSet(c.Site, chain, c.Arg(1), c.Arg(2))
}

func (e *Env) gormSet(site interp.Site, chain, name, value *flow.Value) (*statement.Execution, *flow.Value) {
	model := e.modelBean(chain)
	column := lazyText(func(r *flow.Renderer) string { return e.quoted(model.columnFor(r.Text(name))) }, name)
	return e.gormChange(site, withVerb(chained(chain, setSlot, assign(column, value)), "UPDATE"))
}

// gormWrite updates the columns of a map, or the fields of a struct that are not zero.
func (e *Env) gormWrite(site interp.Site, chain *flow.Value, b bean) (*statement.Execution, *flow.Value) {
	chain = e.orModel(chain, b)
	model := e.modelBean(chain)
	isModel := model.value.Unboxed() == b.value.Unboxed()
	e.gormHooks(site, chain, model, "BeforeSave", "BeforeUpdate")
	chosen := e.chooser(chain, func(_ *mappedField, v *flow.Value) bool { return e.maybeSet(v) })
	sets := e.written(b, model.entity, func(f *mappedField, v *flow.Value) bool {
		return chosen(f, v) && !f.noUpdate && (!f.primary || !isModel)
	})
	return e.gormChange(site, withVerb(chained(chain, setSlot, sets), "UPDATE"))
}

func gormDelete(e *Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	b := e.beanOf(gormMapper, c.Arg(1))
	chain = e.whereInline(c.Site, e.orModel(chain, b), c.Arg(2))
	if e.modelBean(chain).value.Unboxed() != b.value.Unboxed() {
		chain = e.whereKey(chain, b)
	}
	return e.gormChange(c.Site, withVerb(chain, "DELETE"))
}

// gormChange runs an UPDATE or DELETE. Of the model, only the primary key is a condition.
func (e *Env) gormChange(site interp.Site, chain *flow.Value) (*statement.Execution, *flow.Value) {
	model := e.modelBean(chain)
	// GORM leaves joins out of these statements.
	run := e.runMapped(site, e.whereKey(without(without(chain, joinSlot), relationSlot), model))
	if e.latest(chain, returningSlot) != flow.Zero && model.entity != nil {
		e.scanInto(run, model.value, false)
	}
	return run, failure(run)
}

// addGORMGenerics models gorm.G, whose every method leaves its receiver as it is.
func addGORMGenerics(t table) {
	t.add(gorm, "G", func(e *Env, c *interp.Call) *flow.Value {
		chain := e.withClauses(e.gormChain(c.Site, c.Arg(0)), c.Arg(1))
		if len(c.TypeArgs) == 0 {
			return e.gormSession(chain)
		}
		return e.gormSession(withModel(chain, e.beanOf(gormMapper, flow.Box(flow.Zero, c.TypeArgs[0]))))
	})
	steps := gormSteps()
	steps["Joins InnerJoins"] = func(_ *Env, _ *interp.Call, chain *flow.Value) *flow.Value {
		return chained(chain, whereSlot, flow.Unknown())
	}
	steps["Scopes"] = func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		// A scope is given a Statement, which embeds the handle.
		handle := e.newHolder(chained(chain, deferSlot, flow.True))
		e.Write(flow.Address(handle, "DB"), handle)
		e.applyScopes(c.Last(), handle, func(scope *flow.Value) *flow.Value {
			e.applied(c.Site, scope, handle)
			return heldChain(e.State, handle)
		})
		return chained(heldChain(e.State, handle), deferSlot, flow.Zero)
	}
	t.add(gorm+".Statement", "AddClause", func(e *Env, c *interp.Call) *flow.Value {
		if handle := e.Resolve(c.Arg(0)); isHolder(handle) {
			e.hold(handle, e.withClauses(heldChain(e.State, handle), flow.NewList(c.Arg(1))))
		}
		return flow.Zero
	})
	for _, owner := range []string{".Interface", ".CreateInterface", ".ChainInterface", ".ExecInterface"} {
		for names, step := range steps {
			t.add(gorm+owner, names, func(e *Env, c *interp.Call) *flow.Value {
				return e.gormSession(step(e, c, e.gormChain(c.Site, c.Arg(0))))
			})
		}
		t.addAs(Sink, gorm+owner, "First Last Take Find Scan Row Rows Count Exec Create CreateInBatches Update Updates Delete", gormGenericRun)
	}
}

func gormGenericRun(e *Env, c *interp.Call) *flow.Value {
	chain := e.gormChain(c.Site, c.Arg(0))
	if e.latest(chain, modelSlot) == flow.Zero {
		chain = withModel(chain, bean{value: c.Arg(0)})
	}
	var run *statement.Execution
	switch c.Method {
	case "Exec":
		run, _ = gormExec(e, c, chain)
	case "Create", "CreateInBatches":
		run, _ = e.gormInsert(c.Site, chain, e.beanOf(gormMapper, asArgument(c, 2)))
	case "Update":
		run, _ = e.gormSet(c.Site, chain, c.Arg(2), c.Arg(3))
	case "Updates":
		b := e.beanOf(gormMapper, asArgument(c, 2))
		run, _ = e.gormWrite(c.Site, withModel(chain, b), b)
	case "Delete":
		run, _ = e.gormChange(c.Site, withVerb(chain, "DELETE"))
	case "Count":
		run = e.runMapped(c.Site, counting(chain))
		return withError(c, failure(run), countRead(run))
	default:
		return e.gormGenericRead(c, e.runMapped(c.Site, chain))
	}
	return withError(c, failure(run), rowCount(run))
}

func (e *Env) gormGenericRead(c *interp.Call, run *statement.Execution) *flow.Value {
	switch c.Method {
	case "Scan":
		return e.scanInto(run, c.Arg(2), false)
	case "Row", "Rows":
		return withError(c, failure(run), newResult(run))
	}
	rows := run.By(e.rowsValue(run, c.Result.Members()[0]), flow.Zero, flow.Zero)
	if slices.Contains([]string{"First", "Last", "Take"}, c.Method) {
		return withError(c, e.rowError(run), rows)
	}
	return withError(c, failure(run), rows)
}
