package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

func (p *Pass) IsTool() bool { return p.Entry != nil && p.Entry.Tool != nil }

// ToolWrites iterates over the writes that are a tool's own work. Those of middleware, of audit
// tables and of the caller's credential are bookkeeping.
func (p *Pass) ToolWrites(yield func(*trace.Statement, statement.Reach) bool) {
	for s := range trace.Each[*trace.Statement](p.Events[p.Entry.Own:]) {
		if s.OnlyPrepared || p.InWrapper(s.Site) {
			continue
		}
		for r := range statement.Reaches(s.Execution) {
			if r.Ref.Access == confine.Read || slices.Contains(p.Config.AuditTables, r.Ref.Table.Name) || p.touchesCredential(r.Ref) {
				continue
			}
			if !yield(s, r) {
				return
			}
			break
		}
	}
}

// InWrapper reports whether a site belongs to a handler that wraps the entry point's own.
func (p *Pass) InWrapper(site interp.Site) bool {
	fn := p.HandlerFrame(site).Func
	i := slices.Index(p.Entry.Handlers, fn)
	return i >= 0 && slices.ContainsFunc(p.Entry.Handlers[i+1:], p.IsHandler) && slices.ContainsFunc(fn.FreeVars, func(v ir.Var) bool {
		return fn.Package.Type(v.Type).Base().Kind == ir.Signature
	})
}

// touchesCredential reports whether an UPDATE is of the table in which the request's credential was
// looked up, as when a key's last use is noted.
func (p *Pass) touchesCredential(ref *confine.Ref) bool {
	if ref.Access != confine.Update || ref.Table.IsUsers() {
		return false
	}
	for s := range trace.Each[*trace.Statement](p.Events) {
		for r := range statement.Reaches(s.Execution) {
			for predicate := range statement.Predicates(r.Ref.Filter) {
				if predicate.Role == confine.Secret && predicate.Ref.Table == ref.Table && predicate.Param != confine.NoParam &&
					p.Prover.Holds(r.Variant.Values[predicate.Param], credentials.MayBe) {
					return true
				}
			}
		}
	}
	return false
}
