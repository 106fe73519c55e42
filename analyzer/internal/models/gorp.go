package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// addGorp models the calls of gorp that take a struct. Those that take SQL need no model.
func addGorp(t table) {
	for _, pkg := range []string{"github.com/go-gorp/gorp", "gopkg.in/gorp.v1", "gopkg.in/gorp.v2"} {
		t.addAs(Sink, pkg+".DbMap", "AddTable AddTableWithName AddTableWithNameAndSchema", gorpAddTable)
		t.add(pkg+".TableMap", "SetKeys", gorpSetKeys)
		for _, owner := range []string{".DbMap", ".Transaction", ".SqlExecutor"} {
			t.add(pkg+owner, "WithContext", func(_ *Env, c *interp.Call) *flow.Value { return c.Arg(0).Unboxed() })
			t.addAs(Sink, pkg+owner, "Get", gorpGet)
			t.addAs(Sink, pkg+owner, "Insert Update Delete", gorpWrite)
		}
		t.add(pkg+".DbMap", "Begin", func(e *Env, c *interp.Call) *flow.Value { return c.Yield(e.begin(e.connection(c))) })
	}
}

func gorpAddTable(e *Env, c *interp.Call) *flow.Value {
	en := e.entityIn(gorpMapper, c.Arg(1))
	if en == nil {
		return nil
	}
	if name := e.constantText(c.Last(), ""); c.Method != "AddTable" && name != "" {
		en.table, en.named = e.quoted(name), true
	}
	return flow.Modelled(en)
}

func gorpSetKeys(e *Env, c *interp.Call) *flow.Value {
	if en, holder := modelOf[*entity](e, c.Arg(0)); holder != nil {
		names := e.names(c.Arg(2))
		for _, f := range en.columns {
			f.primary = f.among(names)
			f.noInsert = f.primary && e.maybeSet(c.Arg(1))
		}
		e.declare(en)
	}
	return c.Arg(0)
}

// gorpBean returns a bean once every table is registered, which the program may do anywhere.
func (e *Env) gorpBean(v *flow.Value) bean {
	if !e.gorpRegistered {
		e.gorpRegistered = true
		for _, fn := range e.Program.Containing(func(_ *program.Func, in *ir.Instr) bool { return strings.Contains(in.Name, ".DbMap.AddTable") }) {
			e.inIsolation(fn, func(*flow.Value) {})
		}
	}
	return e.beanOf(gorpMapper, v)
}

func gorpGet(e *Env, c *interp.Call) *flow.Value {
	b, values := e.gorpBean(c.Arg(1)), e.elements(c.Arg(2))
	if b.entity == nil || len(values) != len(b.keys()) {
		return nil
	}
	chain := withModel(chainOn(e.connection(c)), b)
	for i, key := range b.keys() {
		chain = chained(chain, whereSlot, ownColumnIs(key.sql, values[i]))
	}
	run := e.runMapped(c.Site, chain)
	pointer := &program.Type{Kind: ir.Pointer, Elem: b.value.Type.Base()}
	return withError(c, failure(run), run.By(flow.Box(e.rowsValue(run, pointer), pointer), flow.Zero, flow.Zero))
}

func gorpWrite(e *Env, c *interp.Call) *flow.Value {
	var run *statement.Execution
	for _, v := range e.elements(c.Arg(1)) {
		b := e.gorpBean(v)
		if hook := "Pre" + c.Method; b.hasMethod(hook) {
			e.invoked(c.Site, b.value, hook, c.Arg(0))
		}
		chain := withModel(chainOn(e.connection(c)), b)
		switch c.Method {
		case "Insert":
			run = e.runMapped(c.Site, e.insertion(chain, b))
			e.generateKey(b)
			continue
		case "Update":
			chain = chained(chain, setSlot, e.written(b, nil, func(f *mappedField, _ *flow.Value) bool { return !f.primary }))
		}
		run = e.runMapped(c.Site, withVerb(e.whereFields(chain, b, nil), strings.ToUpper(c.Method)))
	}
	if run == nil {
		return nil
	}
	return withError(c, failure(run), rowCount(run))
}
