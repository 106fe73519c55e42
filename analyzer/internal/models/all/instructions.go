package all

import (
	"cmp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/caches"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/queue"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/std"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/tokens"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/tools"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/web"
)

// Evaluated gives meaning to an instruction other than a call, and returns its result.
func (m *Models) Evaluated(at interp.Site, result *flow.Value) *flow.Value {
	switch in := at.Instr; {
	case in.Op == ir.Load:
		if p := at.Operand(0); p.Kind == flow.Pointer && isWatchedField(p.Name) {
			return m.fieldRead(at, m.Definition(at.Frame.Func, in.Args[0]), p.Args[0], result)
		}
		if m.Request != nil && at.Operand(0).Kind == flow.Pointer && at.Operand(0).Name == flow.AnyElement {
			result = cmp.Or(std.Digit(m.Env, at, result), result)
		}
		return caches.AsPicked(m.Env, result)
	case in.Op == ir.FieldOf:
		if isWatchedField(in.Name) {
			return m.fieldRead(at, in, at.Operand(0), result)
		}
		if m.Request != nil {
			return cmp.Or(web.CarrierField(m.Env, at), caches.AsPicked(m.Env, result))
		}
	case in.Mode == ir.Go:
		queue.Started(m.Env, at)
	case m.Request == nil:
	case in.Op == ir.MakeChan, in.Op == ir.Send, in.Op == ir.Select, in.Op == ir.Unary && in.Name == "<-":
		return queue.OnChannel(m.Env, at, result)
	case in.Op == ir.Binary && (in.Name == "==" || in.Name == "!="):
		return caches.Compared(m.Env, at, result)
	case in.Op == ir.Assert:
		return cmp.Or(tools.Asserted(m.Env, at), result)
	case in.Op == ir.FieldAddr:
		return cmp.Or(web.CarrierField(m.Env, at), result)
	case in.Op == ir.Lookup && at.Operand(0) == m.Request.Path:
		if !in.CommaOk {
			return m.AsMatched(result)
		}
		value := m.AsMatched(m.Member(result, 0))
		return flow.New(flow.Tuple, "", value, flow.IsSet(value))
	case in.Op == ir.Lookup:
		result = caches.LookedUp(m.Env, at, result)
		return cmp.Or(std.Digit(m.Env, at, result), result)
	case in.Op == ir.MapUpdate:
		caches.Stored(m.Env, at)
	case in.Op == ir.Builtin && in.Name == "delete":
		drivers.Deleted(m.Env, at)
	}
	return result
}

func isWatchedField(name string) bool { return name == "Host" || strings.HasSuffix(name, "Hint") }

func (m *Models) fieldRead(at interp.Site, selection *ir.Instr, holder, value *flow.Value) *flow.Value {
	if selection == nil {
		return value
	}
	switch t := at.Frame.Type(selection.Of); {
	case t.Is("net/url.URL"):
		tokens.HostRead(m.Env, at, holder, value)
	case tools.IsAnnotations(t):
		return tools.HintRead(m.Env, at, selection.Name, value)
	}
	return value
}

// WiringBranch is told of each undecided condition outside a request.
func (m *Models) WiringBranch(at interp.Site, condition *flow.Value) {
	tools.RecordHintTest(m.Env, at, condition)
}
