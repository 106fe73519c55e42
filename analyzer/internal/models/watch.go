package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// watching is the part of Env that gives meaning to instructions other than calls.
type watching struct {
	// definitions holds, for a function, the instruction that sets each register.
	definitions map[*program.Func][]*ir.Instr
	// servers numbers the tool servers of all wirings.
	servers []*router
	// hintTests are the wiring's tests of annotations since the last tool was registered.
	hintTests []*trace.Branch
}

// Evaluated implements interp.Host.
func (e *Env) Evaluated(at interp.Site, result *flow.Value) *flow.Value {
	switch in := at.Instr; {
	case in.Op == ir.Load:
		if p := at.Operand(0); p.Kind == flow.Pointer && isWatchedField(p.Name) {
			return e.fieldRead(at, e.definition(at.Frame.Func, in.Args[0]), p.Args[0], result)
		}
	case in.Op == ir.FieldOf:
		if isWatchedField(in.Name) {
			return e.fieldRead(at, in, at.Operand(0), result)
		}
	case e.request == nil:
	case in.Op == ir.Binary:
		if in.Name == "==" && in.Args[1] < 0 {
			e.Prover.ComparedRole(at.Operand(0), at.Operand(1), result)
		} else if in.Name == "!=" && in.Args[1] < 0 {
			e.Prover.ComparedRole(at.Operand(0), at.Operand(1), flow.Negate(result))
		}
		return e.compared(at, result)
	case in.Op == ir.Assert && in.CommaOk:
		e.tested(at, at.Operand(0), result)
	case in.Op == ir.Lookup:
		return e.lookedUp(at, result)
	case in.Op == ir.MapUpdate:
		if cache, shared := e.sharedMap(at); shared {
			e.filled(at, cache, at.Operand(1), at.Operand(2), false)
		}
	case in.Op == ir.Builtin && in.Name == "delete":
		// A column that is deleted from a row's map is no longer sent with it.
		if key := at.Operand(1); key.Kind == flow.String && statement.ColumnOfValue(baseOf(e.Current(at.Operand(0)))) != nil {
			e.Put(at.Operand(0), key, flow.Zero)
		}
	}
	return result
}

func isWatchedField(name string) bool { return name == "Host" || strings.HasSuffix(name, "Hint") }

func (e *Env) fieldRead(at interp.Site, selection *ir.Instr, holder, value *flow.Value) *flow.Value {
	if selection == nil {
		return value
	}
	switch t := at.Frame.Type(selection.Of); {
	case t.Is("net/url.URL"):
		e.hostRead(at, holder, value)
	case t.Is(officialMCP + ".ToolAnnotations"), t.Is(mark3MCP + ".ToolAnnotation"):
		hint := flow.Source(0, selection.Name)
		annotation := &trace.Annotation{Site: at, Actual: value}
		e.Store(&annotation.Read, flow.True)
		hint.Model = annotation
		return hint
	}
	return value
}

// WiringBranch is told of each undecided condition outside a request.
func (e *Env) WiringBranch(at interp.Site, condition *flow.Value) {
	if trace.AnnotationIn(condition) != nil {
		e.hintTests = append(e.hintTests, &trace.Branch{Moment: e.Now(at), Condition: condition})
	}
}

// definition returns the instruction that yields an operand, or nil for a constant or a parameter.
func (e *Env) definition(fn *program.Func, operand ir.Operand) *ir.Instr {
	if operand < 0 {
		return nil
	}
	if e.definitions[fn] == nil {
		if e.definitions == nil {
			e.definitions = map[*program.Func][]*ir.Instr{}
		}
		e.definitions[fn] = make([]*ir.Instr, fn.Registers)
		for in := range fn.Instrs {
			if in.Dest >= 0 {
				e.definitions[fn][in.Dest] = in
			}
		}
	}
	return e.definitions[fn][operand]
}
