package driver

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// maxClimb bounds how many callers up the text or the count of a statement is looked for.
const maxClimb = 4

// parameter is the Model of an argument of a function that runs by itself, and of its parts.
type parameter struct{}

func (parameter) IsModel() {}

// Statements runs each function that calls the database, with unknown arguments. Where that does not
// settle a statement, because the function is generated, is given the text or returns the count, it
// runs the function's callers too. With a focus, it runs only what that package needs.
func (l *Linker) Statements(focus string) {
	l.open, l.openCalls = make(program.Set, len(l.entered)), map[*ir.Instr]bool{}
	needed := l.neededBy(focus)
	wave := slices.Clone(l.sinks)
	// A statement is prepared before it is run.
	slices.SortStableFunc(wave, func(a, b *program.Func) int { return l.prepares(b) - l.prepares(a) })
	for climb := 0; len(wave) > 0; climb++ {
		var callers []*program.Func
		queued := map[*program.Func]bool{}
		clear(l.entered)
		for _, fn := range l.withParents(wave) {
			if needed != nil && !needed[fn] || fn.IsClosure() && l.entered.Has(fn) {
				continue
			}
			if l.alone(fn, climb < maxClimb && len(fn.Callers) > 0 && !fn.IsClosure()) {
				l.open[fn.Index] = true
				for _, caller := range fn.Callers {
					if !queued[caller] {
						queued[caller], callers = true, append(callers, caller)
					}
				}
			}
		}
		wave = callers
	}
	l.ForgetRoutes()
}

// neededBy returns the functions of a package and those that they call, or nil for no package.
func (l *Linker) neededBy(focus string) map[*program.Func]bool {
	if focus == "" {
		return nil
	}
	needed := map[*program.Func]bool{}
	for range maxClimb + 1 {
		for _, fn := range l.Program.Funcs {
			if l.reachesSQL.Has(fn) && (fn.Package.Path == focus || slices.ContainsFunc(fn.Callers, func(c *program.Func) bool { return needed[c] })) {
				needed[fn] = true
			}
		}
	}
	return needed
}

func (l *Linker) prepares(fn *program.Func) int {
	for in := range fn.Instrs {
		if name := program.ShortName(in.Name); len(name) >= len("Prepare") && name[:len("Prepare")] == "Prepare" {
			return 1
		}
	}
	return 0
}

// withParents puts before each closure the functions around it, which give it its variables.
func (l *Linker) withParents(funcs []*program.Func) []*program.Func {
	var all []*program.Func
	seen := map[*program.Func]bool{}
	var add func(*program.Func)
	add = func(fn *program.Func) {
		if fn == nil || seen[fn] {
			return
		}
		seen[fn] = true
		if fn.IsClosure() && len(fn.FreeVars) > 0 && len(fn.Callers) > 0 {
			add(fn.Callers[0])
		}
		all = append(all, fn)
	}
	for _, fn := range funcs {
		add(fn)
	}
	return all
}

// alone runs one function, and reports whether its callers must be run too.
func (l *Linker) alone(fn *program.Func, mayClimb bool) (open bool) {
	mark := l.Mark()
	defer l.Rewind(mark)
	l.Events = nil
	l.begin(statements)
	t := &trace.Trace{Root: fn, Arguments: l.unknownArguments(fn)}
	t.Result = l.Start(fn, t.Arguments)
	if l.At != nil && l.isIterator(t.Result) {
		l.Apply(interp.Site{}, t.Result, flow.Unknown())
	}
	t.End = l.At
	for _, event := range l.Events {
		s, isStatement := event.(*trace.Statement)
		if isStatement && mayClimb {
			l.At = s.At
			unread := fn.Generated() || slices.ContainsFunc(s.Gaps, l.isParameter)
			if unread || l.returnsOutcome(t, s) {
				open = true
				for site := range s.Site.Stack {
					l.openCalls[site.Instr] = true
				}
			}
			if unread {
				continue
			}
		}
		t.Events = append(t.Events, event)
	}
	t.PassedOn = open
	l.Observe(t)
	return open
}

// isIterator reports whether a value is a function that runs SQL once it is ranged over.
func (l *Linker) isIterator(v *flow.Value) bool {
	if !l.leadsToSQL(v) {
		return false
	}
	fn := l.Program.Func(v.Name)
	return len(fn.Params) == 1 && len(fn.Results) == 0 && fn.Package.Type(fn.Params[0].Type).Kind == ir.Signature
}

func (l *Linker) unknownArguments(fn *program.Func) []*flow.Value {
	var args []*flow.Value
	for _, v := range slices.Concat(fn.Params, fn.FreeVars) {
		arg := flow.Source(0, v.Name)
		arg.Model = parameter{}
		if fn.Package.Type(v.Type).Base().Name == "net/http.ResponseWriter" {
			arg = models.Writer()
		}
		args = append(args, arg)
	}
	return args
}

func (l *Linker) isParameter(v *flow.Value) (found bool) {
	l.Walk(v, flow.FromUnknown, func(v *flow.Value) bool {
		found = found || v.Model == parameter{}
		return !found
	})
	return found
}

// returnsOutcome reports whether a function may leave it to its callers to see if a write matched.
func (l *Linker) returnsOutcome(t *trace.Trace, s *trace.Statement) bool {
	return !s.OnlyPrepared && len(s.Variants) > 0 && s.Variants[0].Writes() && slices.ContainsFunc(t.Root.Results, func(id ir.TypeID) bool {
		result := t.Root.Package.Type(id)
		return result.Kind == ir.Int || result.Kind == ir.Bool || models.IsResult(result)
	})
}
