package program

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// linkMessages adds the calls that a message bus makes by reflection: a function that puts a message
// in an interface may call each function in an interface whose last parameter is of that type.
func (p *Program) linkMessages() {
	if len(p.Containing(func(_ *Func, in *ir.Instr) bool { return in.Op == ir.Call && in.Name == "reflect.Value.Call" })) == 0 {
		return
	}
	handlers := p.boxedHandlers()
	for _, f := range p.Funcs {
		for in := range f.Instrs {
			if in.Op != ir.Box {
				continue
			}
			for _, handler := range handlers[f.Package.Type(in.Of).Base().Decl] {
				if !slices.Contains(handler.Callers, f) {
					handler.Callers = append(handler.Callers, f)
				}
			}
		}
	}
}

// boxedHandlers returns the functions that may be put in an interface, by the type of their message.
func (p *Program) boxedHandlers() map[*Decl][]*Func {
	handlers := map[*Decl][]*Func{}
	for _, f := range p.Funcs {
		made := map[ir.Operand]string{}
		for in := range f.Instrs {
			if in.Op == ir.Closure || in.Op == ir.Bind {
				made[ir.Operand(in.Dest)] = in.Name
			}
			if in.Op != ir.Box {
				continue
			}
			name := made[in.Args[0]]
			if arg := in.Args[0]; arg < 0 && f.Consts[^arg].Kind == ir.FuncConst {
				name = f.Consts[^arg].Text
			}
			if handler := p.funcs[name]; handler != nil && len(handler.Params) > 0 {
				last := handler.Params[len(handler.Params)-1]
				if message := handler.Package.Type(last.Type).Base().Decl; message != nil {
					handlers[message] = append(handlers[message], handler)
				}
			}
		}
	}
	return handlers
}
