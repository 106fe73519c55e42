package std

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

func addMerging(t models.Table) {
	for _, path := range []string{"dario.cat/mergo", "github.com/imdario/mergo"} {
		t.Add(path, "Merge MergeWithOverwrite", mergesStructs)
	}
}

// mergesStructs is the model of mergo, for two structs of one type.
func mergesStructs(e *models.Env, c *interp.Call) *flow.Value {
	to, from := e.Resolve(c.Arg(0)), e.Resolve(c.Arg(1))
	if to.Kind != flow.Boxed || from.Kind != flow.Boxed || to.Type.Kind != ir.Pointer || len(to.Type.Elem.Fields()) == 0 || !program.Identical(to.Type.Elem, from.Type.Base()) {
		return nil
	}
	has := func(option string) bool {
		return slices.ContainsFunc(e.AllElements(c.Last()), func(v *flow.Value) bool { return strings.HasSuffix(v.Name, option) })
	}
	m := merger{Env: e, overrides: c.Method != "Merge" || has(".WithOverride"), clears: has(".WithOverwriteWithEmptyValue")}
	source := e.Snapshot(from)
	e.Update(to.Unboxed(), func(old *flow.Value) *flow.Value { return m.merged(to.Type.Elem, old, source) })
	return flow.Unknown()
}

type merger struct {
	*models.Env
	// overrides says that a field which is set is replaced too, and clears that even a zero replaces it.
	overrides, clears bool
}

func (m merger) merged(t *program.Type, old, source *flow.Value) *flow.Value {
	switch {
	case m.clears:
		return source
	case source == flow.Zero:
		return old
	case t.Decl != nil && len(t.Fields()) > 0:
		for _, f := range t.Fields() {
			old = flow.With(old, f.Name, m.merged(f.Type, m.Resolve(m.Part(old, f.Name)), m.Resolve(m.Part(source, f.Name))))
		}
		return old
	case m.overrides:
		return m.Select(source, source, old)
	}
	return m.Select(old, old, source)
}
