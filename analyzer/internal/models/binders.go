package models

import (
	"reflect"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// binding is one way in which a framework fills a struct from a request.
type binding struct {
	from part
	tag  string
	// tagged leaves alone the fields that lack the tag.
	tagged bool
}

var (
	jsonBinding   = binding{from: bodyPart, tag: "json"}
	xmlBinding    = binding{from: bodyPart, tag: "xml"}
	formBinding   = binding{from: parameterPart, tag: "form"}
	headerBinding = binding{from: headerPart, tag: "header", tagged: true}
)

// binds makes the model of a method that fills its argument. A later binding overrides an earlier.
func binds(bindings ...binding) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		for _, b := range bindings {
			e.bind(c.Arg(1), b)
		}
		return c.Yield()
	}
}

func (e *Env) bind(target *flow.Value, b binding) {
	if !b.tagged {
		e.decode(target, b.from(e.currentRequest()), []string{b.tag})
		return
	}
	for _, alt := range e.Alternatives(target) {
		if alt.Kind == flow.Boxed {
			e.Update(alt.Unboxed(), func(old *flow.Value) *flow.Value { return e.bindTagged(alt.Type.Base(), old, b, 0) })
		}
	}
}

func (e *Env) bindTagged(t *program.Type, old *flow.Value, b binding, depth int) *flow.Value {
	for _, f := range t.Fields() {
		switch name, _, _ := strings.Cut(reflect.StructTag(f.Tag).Get(b.tag), ","); {
		case name != "" && name != "-":
			old = flow.With(old, f.Name, b.from.read(e, flow.Text(name)))
		case name == "" && len(f.Type.Fields()) > 0 && depth < maxDecodeDepth:
			old = flow.With(old, f.Name, e.bindTagged(f.Type, flow.Part(old, f.Name), b, depth+1))
		}
	}
	return old
}
