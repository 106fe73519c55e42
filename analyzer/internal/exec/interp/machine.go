// Package interp runs a program's functions on abstract values.
//
// It knows Go and nothing else. What a library does, and which calls are worth following, is up to
// its Host.
package interp

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// Host gives meaning to what lies outside the program.
type Host interface {
	// Enter handles a call of a first-party function, usually by c.Run.
	Enter(c *Call) *flow.Value
	// Model handles a call of a library or of an interface. It returns nil if it knows of none.
	Model(c *Call) *flow.Value
	// Opaque handles a call that has neither body nor model.
	Opaque(c *Call) *flow.Value
	// Megamorphic handles a call that has too many targets to merge. Its first argument selects the target.
	Megamorphic(c *Call, targets []*program.Func) *flow.Value
	// Abandoned is told that the present path ends for want of budget.
	Abandoned()
	// Defers reports whether a deferred call of a library or of an interface is worth making, which it is
	// if it may lead to a statement.
	Defers(at Site) bool
	// Global returns the first content of a package-level variable.
	Global(name string, t *program.Type) *flow.Value
	// Field returns the content of a field of a library's struct, or nil if it holds what was stored.
	Field(of *program.Type, name string) *flow.Value
	// Branch is told of each condition that the path has not yet decided.
	Branch(at Site, condition *flow.Value)
	// Shortcut is told that the present path lets one iteration decide for the whole of a loop, which
	// began after the point.
	Shortcut(at Site, start *flow.Point)
	// Unrepeated is told of a loop that needs another iteration, and that the budget does not allow one.
	Unrepeated(at Site)
	// HasFacts reports whether the program has done anything that may check a value.
	HasFacts(v *flow.Value) bool
	// ReachesSQL reports whether a function may lead to a statement.
	ReachesSQL(fn *program.Func) bool
	// IsMiddleware reports whether a function hands the request on to a handler.
	IsMiddleware(fn *program.Func) bool
	// SupposePanic is told that the present path occurs only if there is a panic that no code asks for. The site recovers from it.
	SupposePanic(at Site)
	// Evaluated is told of each instruction that does not end its block, and returns its result.
	Evaluated(at Site, result *flow.Value) *flow.Value
}

// Machine interprets one program.
type Machine struct {
	*flow.State
	Program *program.Program
	Host    Host
	// Thrifty is the count of steps after which only what is needed is run, and Deadline that after which nothing is.
	Thrifty, Deadline int
	// Cutoff, unless it is 0, is the count of steps after which every path ends.
	Cutoff int
	// InRequests says that entry points are being run. Only then is each target run of a call that has too
	// many to merge, and Isolated says that the call being entered is one.
	InRequests, Isolated bool

	globals map[string]*flow.Value
	consts  [][]*flow.Value
	names   map[string]string
	// nesting counts the indirect calls that are under way.
	nesting int
	// relay is the one that is about to start a function, if any.
	relay *relay
	// asked is true, for a value with too many targets, on the paths that have had a verdict from it.
	asked map[*flow.Value]*flow.Cell
	// unset keeps the objects that stand in for nil interfaces.
	unset *flow.Value
	// goroutines lists those that the request has started, and spawner is the frame that started the running one.
	goroutines *flow.Value
	spawner    *Frame
	watching
	// Halts counts the paths that the program has ended by a panic or an exit.
	Halts int
	// described stands in for the frame of a call that is not being made.
	described Frame
}

// New returns a machine for the program.
func New(p *program.Program, host Host) *Machine {
	return &Machine{
		State: flow.NewState(), Program: p, Host: host,
		globals:    map[string]*flow.Value{},
		consts:     make([][]*flow.Value, len(p.Funcs)),
		names:      map[string]string{},
		asked:      map[*flow.Value]*flow.Cell{},
		unset:      flow.Unknown(),
		goroutines: flow.Unknown(),
	}
}

// Site is an instruction of a running function. The zero Site is outside the program.
type Site struct {
	Frame *Frame
	Instr *ir.Instr
}

// Place locates the site in the source.
func (s Site) Place() finding.Place {
	at := s.Frame.Func.Place(s.Instr.Pos)
	if s.Instr.Pos.Line != 0 {
		at.File = s.Frame.Func.Package.Files[s.Instr.File].Path
	}
	return at
}

// Operand returns the present value of one of the instruction's operands.
func (s Site) Operand(i int) *flow.Value { return s.Frame.value(s.Instr.Args[i]) }

// Stack iterates over the site and the calls that lead to it, innermost first.
func (s Site) Stack(yield func(Site) bool) {
	for ; s.Frame != nil && yield(s); s = s.Frame.From {
	}
}

// IsWithin reports whether the site lies in the frame, or in a call that it has made.
func (s Site) IsWithin(frame *Frame) bool {
	for s.Frame != nil && s.Frame != frame {
		s = s.Frame.From
	}
	return s.Frame != nil
}

// Global returns the address of a package-level variable.
func (m *Machine) Global(name string, t *program.Type) *flow.Value {
	g := m.globals[name]
	if g == nil {
		g = flow.NewGlobal(name, m.Host.Global(name, t))
		// It was there before whatever first uses it.
		g.Int = 0
		m.globals[name] = g
	}
	return g
}

func (m *Machine) constants(fn *program.Func) []*flow.Value {
	if m.consts[fn.Index] == nil {
		m.consts[fn.Index] = make([]*flow.Value, len(fn.Consts))
	}
	return m.consts[fn.Index]
}

func (m *Machine) constant(pkg *program.Package, c *ir.Const) *flow.Value {
	switch c.Kind {
	case ir.BoolConst:
		return flow.Bool(c.Int != 0)
	case ir.IntConst:
		v := flow.Int(c.Int)
		if c.Int != 0 {
			v.Name = c.Name
		}
		return v
	case ir.StringConst:
		return flow.Text(c.Text)
	case ir.OtherConst:
		return flow.Source(0, c.Text)
	case ir.FuncConst:
		v := FuncValue(c.Text)
		if len(c.TypeArgs) > 0 {
			var args typeArgs
			for _, id := range c.TypeArgs {
				args = append(args, pkg.Type(id))
			}
			v.Model = args
		}
		return v
	case ir.GlobalConst:
		return m.Global(c.Text, pkg.Type(c.Type).Elem)
	}
	return flow.Zero
}

// FuncValue returns the function of that name as a value.
func FuncValue(name string, bindings ...*flow.Value) *flow.Value {
	return flow.New(flow.Closure, name, bindings...)
}

// typeArgs is the Model of a closure in generic code.
type typeArgs []*program.Type

func (typeArgs) IsModel() {}

// external returns the name under which models know a function.
func (m *Machine) external(name string) string {
	plain, ok := m.names[name]
	if !ok {
		plain = program.Unversioned(name)
		m.names[name] = plain
	}
	return plain
}
