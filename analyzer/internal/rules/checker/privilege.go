package checker

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Exempt reports whether a statement may reach every row: by design, or because each tenant has a
// database of its own.
func (p *Pass) Exempt(e *statement.Execution) bool {
	return authz.PerTenant(e.Conn) || p.Privilege(e.Site) != "" || p.Privilege(e.Prepared) != ""
}

// Privilege names the privileged function or connection on the way to a site, if there is one.
func (p *Pass) Privilege(site interp.Site) string {
	if !p.Directives.HasMarks() {
		return ""
	}
	for s := range site.Stack {
		if p.Directives.On(directive.Privileged, s.Frame.Func.Name) != nil {
			return s.Frame.Func.Declared
		}
		for _, arg := range s.Instr.Args {
			if name := p.privilegedVariable(s.Frame.Func, arg, 0); name != "" {
				return program.ShortName(name)
			}
		}
	}
	return ""
}

// privilegedVariable traces an operand back, within its function, to a marked field or variable.
func (p *Pass) privilegedVariable(fn *program.Func, operand ir.Operand, depth int) string {
	const maxDepth = 8
	if operand < 0 {
		if c := fn.Consts[^operand]; c.Kind == ir.GlobalConst && p.Directives.On(directive.Privileged, c.Text) != nil {
			return c.Text
		}
		return ""
	}
	for in := range fn.Instrs {
		if in.Dest != int32(operand) || len(in.Args) == 0 || depth == maxDepth {
			continue
		}
		if in.Op == ir.FieldAddr || in.Op == ir.FieldOf {
			if name := fn.Package.Type(in.Of).Base().Name + "." + in.Name; p.Directives.On(directive.Privileged, name) != nil {
				return name
			}
		}
		if result := fn.Package.Type(in.Type).Members(); len(result) > 0 && !result[0].IsScalar() && !result[0].IsList() {
			return p.privilegedVariable(fn, in.Args[0], depth+1)
		}
	}
	return ""
}
