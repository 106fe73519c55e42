// Package driver runs a program's wiring, entry points and database calls on the interpreter, and
// hands a trace of each run to an observer.
package driver

import (
	"io/fs"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Options are what a linker works on.
type Options struct {
	Program    *program.Program
	Config     *config.Config
	Directives *directive.Set
	Reader     *statement.Reader
	// Files is the project's root.
	Files fs.FS
	// Observe is given each trace, while its states are still valid.
	Observe func(*trace.Trace)
}

// Linker interprets one program under one schema.
type Linker struct {
	Options
	*models.Env
	// Running is the innermost function that is being run, if any.
	Running *program.Func

	policy
	// sinks are the functions that call the database themselves.
	sinks []*program.Func
	// registrars are the functions that register or serve routes themselves.
	registrars []*program.Func
	// deployed marks the packages that some command is built from.
	deployed map[*program.Package]bool
	// embedded and assigned describe the first-party package variables.
	embedded map[string]*flow.Value
	assigned map[string]bool
	// entered marks the functions that have run in the present phase.
	entered program.Set
	// instances holds an object of each struct type that the wiring has built.
	instances map[*program.Decl]instance
}

// New returns a linker whose package variables are initialised.
func New(opts Options) *Linker {
	l := &Linker{Options: opts, embedded: map[string]*flow.Value{}, assigned: map[string]bool{}, instances: map[*program.Decl]instance{}}
	p := opts.Program
	m := interp.New(p, l)
	l.Env = models.New(m, authz.NewLedger(m.State, opts.Reader.Schema), opts.Reader, opts.Config, opts.Files)
	l.entered = make(program.Set, len(p.Funcs))
	l.survey()
	l.initialise()
	return l
}

// survey finds what matters in the code without running it.
func (l *Linker) survey() {
	p := l.Program
	var relaying []*program.Func
	for _, fn := range p.Funcs {
		var roles [models.Routing + 1]bool
		relays := false
		for in := range fn.Instrs {
			if c := l.Describe(fn, in); c != nil {
				roles[l.RoleOf(c)] = true
				relays = relays || c.Method == "ServeHTTP" || c.Name == "context.WithValue" || c.Name == "context.Context.Value"
			}
			roles[models.Sink] = roles[models.Sink] || l.RunsGenerated(fn, in)
			l.noteAssignments(fn, in)
		}
		if roles[models.Sink] || slices.ContainsFunc(l.Options.Config.Sinks, func(s config.Sink) bool { return calls(fn, s.Function) }) {
			l.sinks = append(l.sinks, fn)
		}
		if roles[models.Routing] {
			l.registrars = append(l.registrars, fn)
		}
		if relays || roles[models.Relaying] {
			relaying = append(relaying, fn)
		}
	}
	l.reachesSQL, l.reachesRouting = p.Reaching(l.sinks), p.Reaching(l.registrars)
	l.relays = make(program.Set, len(p.Funcs))
	for _, fn := range relaying {
		l.relays[fn.Index] = true
	}
}

func calls(fn *program.Func, name string) bool {
	for in := range fn.Instrs {
		if in.Op == ir.Call && in.Name == name {
			return true
		}
	}
	return false
}

// noteAssignments finds the variables whose address is used, outside their package's initialiser,
// for anything but reading.
func (l *Linker) noteAssignments(fn *program.Func, in *ir.Instr) {
	if in.Op == ir.Load {
		return
	}
	for _, arg := range in.Args {
		if arg < 0 && fn.Consts[^arg].Kind == ir.GlobalConst && fn.Name != fn.Package.Path+".init" {
			l.assigned[fn.Consts[^arg].Text] = true
		}
	}
}

func (l *Linker) initialise() {
	p := l.Program
	for _, pkg := range p.Packages {
		for _, g := range pkg.Globals {
			if l.embedded[g.Name] = flow.Zero; len(g.Embeds) > 0 {
				l.embedded[g.Name] = l.Embedded(pkg, g)
			}
		}
	}
	for _, pkg := range p.Packages {
		if fn := p.Func(pkg.Path + ".init"); fn != nil {
			start := l.At
			l.begin(wiring)
			if l.Start(fn, nil); l.At == nil {
				l.At = start
			}
		}
	}
	l.Events = nil
}

// Global implements interp.Host.
func (l *Linker) Global(name string, t *program.Type) *flow.Value {
	content, firstParty := l.embedded[name]
	if !firstParty {
		return l.Env.Global(name, t)
	}
	if content == flow.Zero && l.assigned[name] {
		// It is set by code that may not have been run.
		return flow.Source(0, program.ShortName(name))
	}
	return content
}

// Evaluated implements interp.Host.
func (l *Linker) Evaluated(at interp.Site, result *flow.Value) *flow.Value {
	if l.phase == wiring && at.Instr.Op == ir.FieldAddr && l.reachesRouting.Has(at.Frame.Func) {
		l.unsettleSwitch(at, result)
	}
	l.NotePathTest(at, result)
	return l.Env.Evaluated(at, result)
}

// Branch implements interp.Host.
func (l *Linker) Branch(at interp.Site, condition *flow.Value) {
	if l.InRequest() {
		l.Record(&trace.Branch{Moment: l.Now(at), Condition: condition})
	} else {
		l.WiringBranch(at, condition)
	}
}
