package program

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Global is a first-party package variable.
type Global struct {
	Name string
	Type *Type
}

// effects indexes what functions do to memory that outlives them. It is built when first needed.
type effects struct {
	// storers lists, for a variable or a field, the functions that do more with its address than read it.
	storers map[string][]*Func
	// reaching holds the functions that lead to those.
	reaching map[string]Set
	// globals are the variables that may be changed after their initialiser, and users the functions
	// that lead to a mention of each.
	globals []Global
	users   []Set
}

// FieldName names a field of a struct type for MayStore.
func FieldName(of *Type, field string) string { return of.Base().Name + "." + field }

// MayStore reports whether a function, or one that it calls, may set a package variable or a field.
func (p *Program) MayStore(f *Func, name string) bool {
	e := p.indexEffects()
	if len(e.storers[name]) == 0 {
		return false
	}
	if e.reaching[name] == nil {
		e.reaching[name] = p.Reaching(e.storers[name])
	}
	return e.reaching[name].Has(f)
}

// Stores is MayStore for a job, which then depends on the answer.
func (p *Program) Stores(f *Func, name string) bool {
	p.Record(Read{Kind: Store, Name: f.Name, Detail: name})
	return p.MayStore(f, name)
}

// GlobalsUsedBy returns the package variables that a function, or one that it calls, may change or
// change something through.
func (p *Program) GlobalsUsedBy(f *Func) (used []Global) {
	e := p.indexEffects()
	for i, g := range e.globals {
		if e.users[i].Has(f) {
			used = append(used, g)
		}
	}
	return used
}

// Assigns reports whether the function stores at the address in a register.
func (f *Func) Assigns(register int) bool {
	for in := range f.Instrs {
		if in.Op == ir.Store && int(in.Args[0]) == register {
			return true
		}
	}
	return false
}

func (p *Program) indexEffects() *effects {
	if p.effects != nil {
		return p.effects
	}
	defer p.Watch(p.Watch(nil))
	e := &effects{storers: map[string][]*Func{}, reaching: map[string]Set{}}
	mentions := map[string][]*Func{}
	for _, f := range p.Funcs {
		if f.Name == f.Package.Path+".init" {
			continue
		}
		for _, name := range f.stores() {
			e.storers[name] = append(e.storers[name], f)
		}
		for _, c := range f.Consts {
			if c.Kind == ir.GlobalConst {
				mentions[c.Text] = append(mentions[c.Text], f)
			}
		}
	}
	for _, pkg := range p.Packages {
		for _, g := range pkg.Globals {
			if t := pkg.Type(g.Type); len(e.storers[g.Name]) > 0 || len(mentions[g.Name]) > 0 && len(t.Base().Fields()) > 0 {
				e.globals, e.users = append(e.globals, Global{g.Name, t}), append(e.users, p.Reaching(mentions[g.Name]))
			}
		}
	}
	p.effects = e
	return e
}

// stores names the variables and fields that the function sets, or whose address it hands on. The
// fields of its own new objects are not among them.
func (f *Func) stores() (names []string) {
	addresses := map[ir.Operand]string{}
	fresh := map[ir.Operand]bool{}
	for in := range f.Instrs {
		switch dest := ir.Operand(in.Dest); {
		case in.Op == ir.Alloc, in.Op == ir.FieldAddr && fresh[in.Args[0]]:
			fresh[dest] = true
		case in.Op == ir.FieldAddr:
			addresses[dest] = FieldName(f.Package.Type(in.Of), in.Name)
		}
	}
	for in := range f.Instrs {
		if in.Op == ir.Load || in.Op == ir.FieldAddr {
			continue
		}
		for _, arg := range in.Args {
			name := addresses[arg]
			if arg < 0 && f.Consts[^arg].Kind == ir.GlobalConst {
				name = f.Consts[^arg].Text
			}
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
