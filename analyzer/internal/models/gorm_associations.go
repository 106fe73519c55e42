package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const (
	// associationField is where a handle keeps the name that Association was given.
	associationField = "(association)"
	// allAssociations is the value of clause.Associations.
	allAssociations = "~~~as~~~"
)

func addGORMAssociations(t table) {
	for _, pkg := range []string{gorm, gormV1} {
		t.add(pkg+".DB", "Association", func(e *Env, c *interp.Call) *flow.Value {
			handle := e.gormSession(e.gormChain(c.Site, c.Arg(0)))
			e.Write(flow.Address(handle, associationField), c.Arg(1))
			return handle
		})
		t.add(pkg+".Association", "Unscoped", returns(0))
		t.addAs(Sink, pkg+".Association", "Find Count Append Replace Delete Clear", gormAssociation)
	}
}

func gormAssociation(e *Env, c *interp.Call) *flow.Value {
	chain := e.gormChain(c.Site, c.Arg(0))
	owner := e.modelBean(chain)
	r := owner.relation(e.constantText(e.field(c.Arg(0), associationField), ""))
	e.declare(owner.entity)
	var run *statement.Execution
	switch {
	case r == nil:
		run = e.runChain(c.Site, flow.Unknown())
	case c.Method == "Count":
		run = e.runMapped(c.Site, counting(e.relatedRows(chain, owner, r)))
		return countRead(run)
	case c.Method == "Find":
		run = e.runMapped(c.Site, e.whereInline(c.Site, e.relatedRows(chain, owner, r), c.Arg(2)))
		e.scanInto(run, c.Arg(1), false)
	case c.Method == "Delete":
		for _, v := range e.elements(c.Arg(1)) {
			run = e.detach(c.Site, e.latest(chain, connSlot), owner, r, e.beanOf(gormMapper, v))
		}
	case c.Method != "Append":
		run = e.detach(c.Site, e.latest(chain, connSlot), owner, r, bean{value: flow.Zero})
	}
	if r != nil && (c.Method == "Append" || c.Method == "Replace") {
		for _, v := range e.elements(c.Arg(1)) {
			run = e.attach(c.Site, e.latest(chain, connSlot), owner, r, e.beanOf(gormMapper, v))
		}
	}
	switch {
	case run == nil || c.Method == "Count":
		return c.Yield()
	case c.Result.IsError():
		return failure(run)
	}
	return e.gormOutcome(c.Arg(0), run, failure(run))
}

// valueIn returns what a bean holds in a field, which may be nil.
func (e *Env) valueIn(b bean, f *mappedField) *flow.Value {
	if b.entity == nil || f == nil {
		return flow.Unknown()
	}
	return flow.Box(e.field(e.rowOf(b), f.path...), f.typ)
}

// relatedRows returns the query for the rows of a relation, which may be nil if it is not known.
func (e *Env) relatedRows(chain *flow.Value, owner bean, r *relation) *flow.Value {
	if r == nil {
		return flow.Unknown()
	}
	chain = withModel(without(chain, tableSlot), bean{r.target, flow.Zero})
	if link, ok := owner.linkOf(r); ok {
		on := link.table + "." + link.other + " = " + ownAlias + "." + link.otherKey.sql
		chain = chained(chain, joinSlot, flow.Text("JOIN "+link.table+" ON "+on))
		return chained(chain, whereSlot, columnIs(link.table+"."+link.own, e.valueIn(owner, link.ownKey)))
	}
	own, other, _ := owner.ends(r)
	if own == nil || other == nil {
		return chained(chain, whereSlot, flow.Unknown())
	}
	return chained(chain, whereSlot, ownColumnIs(other.sql, e.valueIn(owner, own)))
}

// detach takes rows out of a relation: those of a bean, or all if it has no entity.
func (e *Env) detach(site interp.Site, conn *flow.Value, owner bean, r *relation, rows bean) *statement.Execution {
	if link, ok := owner.linkOf(r); ok {
		chain := chained(withVerb(chainOn(conn), "DELETE"), tableSlot, flow.Text(link.table))
		if rows.entity != nil {
			chain = chained(chain, whereSlot, compared(flow.Text(link.other), "IN", e.valueIn(rows, link.otherKey)))
		}
		return e.runChain(site, chained(chain, whereSlot, ownColumnIs(link.own, e.valueIn(owner, link.ownKey))))
	}
	own, other, belongs := owner.ends(r)
	switch {
	case own == nil || other == nil:
		return e.runChain(site, flow.Unknown())
	case belongs:
		return e.setReference(site, conn, owner, own, newExpression(flow.Text("NULL")))
	}
	chain := chained(e.relatedRows(chainOn(conn), owner, r), setSlot, assign(flow.Text(other.sql), newExpression(flow.Text("NULL"))))
	return e.runMapped(site, withVerb(e.whereKey(chain, rows), "UPDATE"))
}

// attach puts rows in a relation. A child that exists already is moved, whoever had it.
func (e *Env) attach(site interp.Site, conn *flow.Value, owner bean, r *relation, rows bean) *statement.Execution {
	if link, ok := owner.linkOf(r); ok {
		pairs := []assignment{{link.own, e.valueIn(owner, link.ownKey)}, {link.other, e.valueIn(rows, link.otherKey)}}
		chain := chained(withVerb(chainOn(conn), "INSERT"), tableSlot, flow.Text(link.table))
		return e.runChain(site, chained(chain, setSlot, assignAll(pairs)))
	}
	own, other, belongs := owner.ends(r)
	switch {
	case own == nil || other == nil:
		return e.runChain(site, flow.Unknown())
	case belongs:
		return e.setReference(site, conn, owner, own, e.valueIn(rows, other))
	}
	chain := chained(e.insertion(chainOn(conn), rows), setSlot, assign(flow.Text(other.sql), e.valueIn(owner, own)))
	if e.hasKey(rows) && !rows.hasMethod("BeforeCreate", "BeforeSave") {
		chain = chained(chain, conflictSlot, flow.Text("ON CONFLICT ("+allKeys+") DO UPDATE SET "+other.sql+" = excluded."+other.sql))
	}
	return e.runMapped(site, chain)
}

func (e *Env) setReference(site interp.Site, conn *flow.Value, owner bean, f *mappedField, v *flow.Value) *statement.Execution {
	chain := chained(withModel(chainOn(conn), owner), setSlot, assign(flow.Text(f.sql), v))
	return e.runMapped(site, withVerb(e.whereKey(chain, owner), "UPDATE"))
}

// saveAssociations attaches the rows in the lists of a struct that is being stored, as GORM does unless
// it is told otherwise. Only rows with a key from the caller or from a query can be another tenant's.
func (e *Env) saveAssociations(site interp.Site, chain *flow.Value, b bean) {
	omitted := e.namesIn(chain, omitSlot)
	if b.entity == nil || slices.Contains(omitted, allAssociations) || e.latest(chain, columnSlot) != flow.Zero {
		return
	}
	for _, r := range b.relations {
		if !r.many || r.unsaved || slices.Contains(omitted, r.name) || slices.Contains(omitted, snake(r.name)) {
			continue
		}
		rows := bean{r.target, flow.Box(e.field(e.rowOf(b), r.path...), r.typ)}
		if len(e.fieldValues(rows, func(f *mappedField, v *flow.Value) bool {
			return f.primary && v.Has&(flow.FromCaller|flow.FromRow) != 0
		})) > 0 {
			e.attach(site, e.latest(chain, connSlot), b, r, rows)
		}
	}
}
