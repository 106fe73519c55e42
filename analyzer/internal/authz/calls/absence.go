package calls

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// identifies reports whether a value is a part of the principal, or a credential.
func identifies(v *flow.Value) bool {
	if v.Has&flow.FromPrincipal != 0 {
		return true
	}
	for v.Kind == flow.Converted && len(v.Args) > 0 {
		v = v.Args[0]
	}
	return v.Kind == flow.Symbol && credentials.MayBe(v)
}

// compared records a comparison of identity with its zero value. An ID is taken never to be empty, but
// where the program has a default ready, that path is followed too.
func (a *Observer) compared(at interp.Site, result *flow.Value) *flow.Value {
	in := at.Instr
	if in.Args[1] >= 0 || at.Operand(1) != flow.Zero || at.Frame.Type(in.Of).IsError() {
		return result
	}
	subject := at.Operand(0)
	if !identifies(subject) {
		return result
	}
	fn, equal := at.Frame.Func, in.Name == "=="
	side := sideOf(fn, in.Dest, equal)
	if result.IsConstant() && (result == flow.Zero) == equal && slices.ContainsFunc(side.values, func(operand ir.Operand) bool {
		return a.isDefault(fn, operand, at.Frame.Type(in.Of))
	}) {
		result = flow.Unknown()
	}
	missing := result
	if !equal {
		missing = flow.Negate(result)
	}
	a.absence(at, subject, missing).Allows = side.allows(fn)
	return result
}

// Tested records a type assertion or a look-up, of the form "v, ok :=", that is about identity.
func (a *Observer) Tested(at interp.Site, subject, result *flow.Value) {
	if subject.Has&flow.FromPrincipal == 0 {
		return
	}
	fn := at.Frame.Func
	absence := a.absence(at, subject, flow.Negate(result.Args[1]))
	if at.Instr.Op == ir.Lookup {
		absence.Entry = result.Args[0]
	}
	for in := range fn.Instrs {
		if in.Op == ir.Extract && in.Index == 1 && int32(in.Args[0]) == at.Instr.Dest {
			absence.Allows = sideOf(fn, in.Dest, false).allows(fn)
		}
	}
}

func (a *Observer) absence(at interp.Site, subject, missing *flow.Value) *trace.Absence {
	absence := &trace.Absence{Moment: a.Now(at), Subject: subject}
	a.Store(&absence.Missing, missing)
	a.Store(&absence.Present, flow.Negate(missing))
	a.Record(absence)
	return absence
}

// Defaulted implements models.Authorizer.
func (a *Observer) Defaulted(at interp.Site, v, fallback *flow.Value) *flow.Value {
	set := v
	if a.Request != nil && fallback != flow.Zero && v.Has&flow.FromPrincipal != 0 {
		if v.NonZero && fallback.Has&^flow.FromUnknown == 0 {
			set = flow.Unknown()
		}
		a.absence(at, v, flow.Negate(set))
	}
	return set
}

// side is what one outcome of a test yields before anything else is tested.
type side struct {
	// values are what it stores, returns or assigns to variables.
	values []ir.Operand
	// results are what it returns, if it does.
	results []ir.Operand
}

// sideOf reads the code that runs where the condition in a register has the given truth.
func sideOf(fn *program.Func, condition int32, holds bool) (s side) {
	from := slices.IndexFunc(fn.Blocks, func(b ir.Block) bool {
		last := b.Instrs[len(b.Instrs)-1]
		return last.Op == ir.If && int32(last.Args[0]) == condition
	})
	if from < 0 {
		return s
	}
	to := fn.Blocks[from].Succs[1]
	if holds {
		to = fn.Blocks[from].Succs[0]
	}
	phis := map[ir.Operand]ir.Operand{}
	for range 2 {
		block := &fn.Blocks[to]
		for i := range block.Instrs {
			switch in := &block.Instrs[i]; in.Op {
			case ir.Phi:
				phis[ir.Operand(in.Dest)] = in.Args[slices.Index(block.Preds, int32(from))]
				s.values = append(s.values, phis[ir.Operand(in.Dest)])
			case ir.Store:
				s.values = append(s.values, in.Args[1])
			case ir.Return:
				for _, result := range in.Args {
					if chosen, ok := phis[result]; ok {
						result = chosen
					}
					s.values, s.results = append(s.values, result), append(s.results, result)
				}
				return s
			case ir.If, ir.Panic, ir.Call, ir.Invoke, ir.CallValue:
				if in.Op != ir.Call || !models.LoggingPackage.MatchString(in.Name) {
					return s
				}
			}
		}
		from, to = int(to), block.Succs[0]
	}
	return s
}

// allows reports whether the side returns nothing but true and a nil error.
func (s side) allows(fn *program.Func) bool {
	for i, result := range s.results {
		if result >= 0 {
			return false
		}
		c := fn.Consts[^result]
		if (c.Kind != ir.BoolConst || c.Int == 0) && (c.Kind != ir.ZeroConst || !fn.Package.Type(fn.Results[i]).IsError()) {
			return false
		}
	}
	return len(s.results) > 0
}

// isDefault reports whether an operand of the type is a constant other than zero, or a setting that
// is named like a default.
func (a *Observer) isDefault(fn *program.Func, operand ir.Operand, t *program.Type) bool {
	if operand < 0 {
		c := fn.Consts[^operand]
		return (c.Kind == ir.StringConst && c.Text != "" && !strings.ContainsAny(c.Text, " \t\n") || c.Kind == ir.IntConst && c.Int != 0) && program.Identical(fn.Package.Type(c.Type), t)
	}
	load := a.Definition(fn, operand)
	if load == nil || load.Op != ir.Load {
		return false
	}
	if load.Args[0] < 0 {
		return conventions.Default.Matches(program.ShortName(fn.Consts[^load.Args[0]].Text))
	}
	field := a.Definition(fn, load.Args[0])
	return field != nil && conventions.Default.Matches(field.Name)
}
