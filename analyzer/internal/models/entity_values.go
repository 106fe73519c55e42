package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// bean is an argument that holds a mapped struct, or a list of them. Its entity is nil if it holds neither.
type bean struct {
	*entity
	value *flow.Value
}

func (e *Env) beanOf(m mapper, v *flow.Value) bean { return bean{e.entityIn(m, v), e.Resolve(v)} }

func (b bean) isList() bool { return b.value.Kind == flow.Boxed && b.value.Type.Base().IsList() }

func (b bean) isMap() bool {
	return b.value.Kind == flow.Boxed && structType(b.value.Type).Kind == ir.Map
}

// withModel returns a chain whose table is that of the bean, unless it names another.
func withModel(chain *flow.Value, b bean) *flow.Value {
	if b.entity == nil {
		return chained(chain, modelSlot, b.value)
	}
	return chained(chain, modelSlot, flow.Modelled(b.entity, b.value))
}

// modelBean returns the bean that a chain was given as its model.
func (e *Env) modelBean(chain *flow.Value) bean {
	piece := e.latest(chain, modelSlot)
	if en, ok := piece.Model.(*entity); ok {
		return bean{en, piece.Args[0]}
	}
	return bean{value: piece}
}

// orModel gives a chain the bean as its model if it has none.
func (e *Env) orModel(chain *flow.Value, b bean) *flow.Value {
	if e.latest(chain, modelSlot) != flow.Zero {
		return chain
	}
	return withModel(chain, b)
}

// runMapped runs a chain, and adds its model to the schema if that names the table.
func (e *Env) runMapped(site interp.Site, chain *flow.Value) *statement.Execution {
	if e.latest(chain, tableSlot) == flow.Zero && e.latest(chain, rawSlot) == flow.Zero {
		model := e.modelBean(chain)
		if model.value.Kind == flow.Boxed && structType(model.value.Type).Kind == ir.TypeParam {
			// The table depends on the callers, as if it were one of their arguments.
			chain = withModel(chain, bean{value: flow.New(flow.Derived, "table", site.Frame.Args()...)})
		}
		e.declare(model.entity)
	}
	return e.runChain(site, chain)
}

// rowOf returns the bean's struct. One element stands for all those of a list.
func (e *Env) rowOf(b bean) *flow.Value {
	row := e.Snapshot(b.value)
	if b.isList() {
		return e.Snapshot(e.Read(flow.Address(row, flow.AnyElement)))
	}
	return row
}

// fieldValues returns the columns of a bean that pass a test, with their values.
func (e *Env) fieldValues(b bean, keep func(f *mappedField, v *flow.Value) bool) []assignment {
	if b.entity == nil {
		return nil
	}
	var pairs []assignment
	row := e.rowOf(b)
	for _, f := range b.columns {
		if v := e.field(row, f.path...); keep(f, v) {
			pairs = append(pairs, assignment{f.sql, flow.Box(v, f.typ)})
		}
	}
	return pairs
}

func (e *Env) maybeSet(v *flow.Value) bool { return e.Truth(v) != flow.No }

// written returns the assignments of a struct or a map. The model turns a map's keys into columns.
func (e *Env) written(b bean, model *entity, keep func(f *mappedField, v *flow.Value) bool) *flow.Value {
	if b.entity != nil {
		return assignAll(e.fieldValues(b, keep))
	}
	if b.isMap() {
		return e.assignMap(e.rowOf(b), func(name string) string { return e.quoted(model.columnFor(name)) })
	}
	return assign(b.value, flow.Unknown())
}

func columnIs(column string, v *flow.Value) *flow.Value {
	return compared(flow.Text(column), "=", v)
}

func ownColumnIs(column string, v *flow.Value) *flow.Value { return columnIs(ownAlias+"."+column, v) }

// hasKey reports whether each field of a bean's primary key may be set.
func (e *Env) hasKey(b bean) bool {
	keys := e.fieldValues(b, func(f *mappedField, v *flow.Value) bool { return f.primary && e.maybeSet(v) })
	return len(keys) > 0 && len(keys) == len(b.keys())
}

// whereKey adds the bean's primary key to the conditions, unless it is known to be zero.
func (e *Env) whereKey(chain *flow.Value, b bean) *flow.Value {
	for _, pair := range e.fieldValues(b, func(f *mappedField, v *flow.Value) bool { return f.primary && e.maybeSet(v) }) {
		chain = chained(chain, whereSlot, ownColumnIs(pair.column, pair.value))
	}
	return chain
}

// whereFields adds the named fields of a bean to the conditions, or else its primary key, whatever they hold.
func (e *Env) whereFields(chain *flow.Value, b bean, named []string) *flow.Value {
	pairs := e.fieldValues(b, func(f *mappedField, _ *flow.Value) bool { return f.among(named) || f.primary && len(named) == 0 })
	if len(pairs) == 0 {
		return chained(chain, whereSlot, flow.Unknown())
	}
	for _, pair := range pairs {
		chain = chained(chain, whereSlot, ownColumnIs(pair.column, pair.value))
	}
	return chain
}

// byExample returns the condition that a row has each field of a bean that is not zero, or else
// just those that are named, whatever they hold.
func (e *Env) byExample(b bean, named []string) *flow.Value {
	var tests []*flow.Value
	for _, pair := range e.fieldValues(b, func(f *mappedField, v *flow.Value) bool { return f.among(named) || len(named) == 0 && e.maybeSet(v) }) {
		test := ownColumnIs(pair.column, pair.value)
		if len(named) == 0 {
			test = e.Select(pair.value.Args[0], test, flow.Zero)
		}
		tests = append(tests, test)
	}
	return lazyText(func(r *flow.Renderer) string {
		return joinFilled(" AND ", eachText(r, flow.NewList(tests...), (*flow.Renderer).Text)...)
	}, tests...)
}

func (f *mappedField) among(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name == "*" || name == f.column || name == f.name() })
}

// names returns the constant names in a value, which may be a list or have commas.
func (e *Env) names(v *flow.Value) []string {
	var names []string
	for _, alt := range e.Alternatives(v) {
		if inner := e.Snapshot(alt); inner.Kind == flow.List || inner.Kind == flow.Append {
			for _, element := range e.elements(inner) {
				names = append(names, e.names(element)...)
			}
		} else if inner.Kind == flow.Choice && inner != alt {
			names = append(names, e.names(inner)...)
		} else {
			names = append(names, strings.FieldsFunc(e.constantText(inner, ""), isSeparator)...)
		}
	}
	return names
}

func isSeparator(c rune) bool { return c == ',' || c == ' ' }

// namesIn returns the names that a chain has been given in a slot.
func (e *Env) namesIn(chain *flow.Value, s slot) []string {
	var names []string
	for _, link := range e.links(chain, s) {
		if link.Args[1] == reset {
			break
		}
		if piece := link.Args[1]; piece.Kind == flow.Converted {
			names = append(names, e.names(flow.NewList(piece.Args...))...)
		} else {
			names = append(names, e.names(piece)...)
		}
	}
	return names
}

// chooser returns the test of the fields that a write stores: those that the chain selects, or else
// those that pass the usual test; and never one that it omits.
func (e *Env) chooser(chain *flow.Value, usual func(f *mappedField, v *flow.Value) bool) func(*mappedField, *flow.Value) bool {
	selected, omitted := e.namesIn(chain, columnSlot), e.namesIn(chain, omitSlot)
	return func(f *mappedField, v *flow.Value) bool {
		if len(selected) > 0 {
			return f.among(selected) && !f.among(omitted)
		}
		return usual(f, v) && !f.among(omitted)
	}
}

// insertion returns a chain that inserts the bean.
func (e *Env) insertion(chain *flow.Value, b bean) *flow.Value {
	chain = e.orModel(chain, b)
	keep := e.chooser(chain, func(f *mappedField, v *flow.Value) bool { return !f.noInsert && (!f.primary || e.maybeSet(v)) })
	return withVerb(chained(chain, setSlot, e.written(b, e.modelBean(chain).entity, keep)), "INSERT")
}

// generateKey gives a new row the primary key that the database chooses.
func (e *Env) generateKey(b bean) {
	if b.entity == nil || b.isList() {
		return
	}
	for _, f := range b.keys() {
		address := b.value.Unboxed()
		for _, name := range f.path {
			address = flow.Address(address, name)
		}
		if !e.maybeSet(e.Read(address)) {
			e.Write(address, flow.Something(f.name()))
		}
	}
}

// columnOf returns the column that a field of a struct is read from, or "-" for none.
func (e *Env) columnOf(t *program.Type, f program.Field) string {
	mapped := e.entities[entityKey{t.Decl, xormMapper}]
	if generated := e.entEntities[t.Name]; generated != nil {
		mapped = generated.entity
	}
	if field := mapped.field(f.Name); field != nil {
		return field.column
	}
	return statement.ColumnOf(f)
}

// fetch stores rows in a destination. It returns the error of a call that wants one row, unless the
// destination is a list.
func (e *Env) fetch(run *statement.Execution, destination *flow.Value) *flow.Value {
	return e.scanInto(run, destination, !bean{value: e.Resolve(destination)}.isList())
}

// counting returns a chain that counts its rows.
func counting(chain *flow.Value) *flow.Value {
	return chained(without(without(without(chain, columnSlot), orderSlot), limitSlot), columnSlot, flow.Text("count(*)"))
}

// migrates makes the model of a call that creates the tables of the structs in its last argument.
func migrates(m mapper) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		for _, v := range e.elements(c.Last()) {
			e.declare(e.entityIn(m, v))
		}
		if c.Result.Is(gormV1DB) {
			return c.Arg(0)
		}
		return c.Yield()
	}
}
