package opaque

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// cloned is the model of a library's function that takes just one of the program's structs, and returns that type.
// It knows the type only as a parameter, so all that it can do is copy. The result is nil for any other call.
func cloned(e *models.Env, o models.OpaqueCall) *flow.Value {
	if o.Func != nil || o.Recv != nil || len(o.TypeArgs) == 0 || len(o.Args) != 1 || !isOwnStruct(o.Result.Base()) || !program.Identical(o.ArgType(0), o.Result) {
		return nil
	}
	return copyOf(e, o.Args[0], o.Result, 0)
}

func isOwnStruct(t *program.Type) bool { return t.Decl != nil && len(t.Fields()) > 0 }

// copyOf returns a value that shares no struct with the original, as far as the request has made those.
func copyOf(e *models.Env, v *flow.Value, t *program.Type, depth int) *flow.Value {
	const maxDepth = 4
	switch v = e.Resolve(v); {
	case v.IsConstant() || depth == maxDepth || !isOwnStruct(t.Base()) || depth > 0 && v.Has&flow.FromHeap == 0:
		return v
	case t.Kind == ir.Pointer:
		return e.Select(v, e.NewObject("", copyOf(e, e.Read(v), t.Elem, depth+1)), flow.Zero)
	}
	for _, f := range t.Fields() {
		if isOwnStruct(f.Type.Base()) {
			v = flow.With(v, f.Name, copyOf(e, e.Part(v, f.Name), f.Type, depth+1))
		}
	}
	return v
}
