// Package symbols checks that the names in a config stand for something in the program or its schema.
package symbols

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/suggest"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// kind is a set of the kinds of thing that a name can stand for.
type kind uint8

const (
	// declared is a function whose body is in the program, and called any that it can call.
	declared kind = 1 << iota
	called
	namedType
	// value is a field, a constant or a variable.
	value
	column
	table
	keyword
)

// Check reports each name in the config that matches nothing in the whole program. A name for which
// applied holds is known to match.
func Check(cfg *config.Config, p *program.Program, schema *ownership.Schema, applied func(name string) bool) error {
	var sinks []string
	for _, s := range cfg.Sinks {
		sinks = append(sinks, s.Function)
	}
	var known *index
	var errs []error
	for _, list := range []struct {
		key, what string
		names     []string
		kinds     kind
	}{
		{"guards", "column, or function that the program has or calls", cfg.Guards, declared | called | column},
		{"principals", "function or type that the program has or uses", cfg.Principals, declared | called | namedType},
		{"entry_points", "function of the program", cfg.EntryPoints, declared},
		{"sinks", "function that the program has or calls", sinks, declared | called},
		{"operators", "function, field, constant or column", cfg.Operators, declared | called | value | column},
		{"no_checks", "function, field, constant, table or column", cfg.NoChecks, declared | called | value | column | table | keyword},
	} {
		for _, name := range list.names {
			if list.kinds != declared && applied(name) {
				continue
			}
			if known == nil {
				known = newIndex(p, schema)
			}
			line := cfg.Line(list.key, name)
			switch subject, compared, hasValue := strings.Cut(name, "="); {
			case !known.has(subject, list.kinds):
				errs = append(errs, cfg.Errorf(line, "%s: %s is no %s%s", list.key, subject, list.what, suggest.Hint(subject, known.names(list.kinds))))
			case hasValue && !known.has(subject, list.kinds&(value|column)):
				errs = append(errs, cfg.Errorf(line, "%s: only a field or a column can have a value, and %s is neither", list.key, subject))
			case hasValue && !known.spells(compared):
				errs = append(errs, cfg.Errorf(line, "%s: the program never compares %s with %q%s", list.key, subject, compared,
					suggest.Hint(compared, slices.Collect(maps.Keys(known.words)))))
			}
		}
	}
	return errors.Join(errs...)
}

// index holds all that a config can name.
type index struct {
	kinds map[string]kind
	// invoked are the methods that are called through an interface, and words the short constants.
	invoked, words map[string]bool
	// outside is true of the named types of dependencies.
	outside map[string]bool
}

func (x *index) add(name string, k kind) {
	// A member of a type that has no name cannot be named either.
	if !strings.HasPrefix(name, ".") {
		x.kinds[name] |= k
	}
}

func (x *index) has(name string, kinds kind) bool {
	// A dependency's method may be called through an interface alone.
	method := program.ShortName(name)
	receiver := program.Unversioned(strings.TrimSuffix(name, "."+method))
	if kinds&called != 0 && x.invoked[method] && x.outside[receiver] {
		return true
	}
	return (x.kinds[name]|x.kinds[program.Unversioned(name)])&kinds != 0 || x.kinds[strings.ToLower(name)]&kinds&(table|column) != 0
}

func (x *index) spells(word string) bool {
	_, err := strconv.Atoi(word)
	return err == nil || x.words[word]
}

func (x *index) names(kinds kind) (names []string) {
	for name, k := range x.kinds {
		if k&kinds != 0 && !strings.ContainsAny(name, "$#") {
			names = append(names, name)
		}
	}
	return names
}

func newIndex(p *program.Program, schema *ownership.Schema) *index {
	x := &index{kinds: map[string]kind{authz.Authentication: keyword, authz.RowSecurity: keyword | called, authz.OtherRoles: value}, invoked: map[string]bool{}, words: map[string]bool{}, outside: map[string]bool{}}
	for _, pkg := range p.Packages {
		x.addPackage(pkg)
	}
	for _, fn := range p.Funcs {
		x.addFunc(fn)
	}
	for _, w := range confine.ServicePolicies(schema) {
		x.add(authz.RolePrefix+w.Role, value)
	}
	for _, t := range schema.Tables {
		x.add(t.Name, table)
		if t.Definition != nil {
			for _, trigger := range t.Definition.Triggers {
				x.add(config.TriggerPrefix+trigger.Name, called)
			}
		}
		for _, name := range t.Columns {
			x.add(t.Name+"."+name, column)
		}
	}
	return x
}

func (x *index) addPackage(pkg *program.Package) {
	for id := range pkg.Types {
		if t := pkg.Type(ir.TypeID(id)); strings.Contains(t.Name, ".") {
			x.add(t.Name, namedType)
			x.outside[t.Name] = t.Decl == nil
		}
	}
	for _, d := range pkg.Decls {
		x.add(d.Name, namedType)
		for _, f := range pkg.Types[d.Underlying].Fields {
			x.add(d.Name+"."+f.Name, value)
		}
		for _, m := range pkg.Types[d.Underlying].Methods {
			x.add(d.Name+"."+m.Name, called)
		}
	}
	for _, g := range pkg.Globals {
		x.add(g.Name, value)
	}
	for _, c := range pkg.Constants {
		x.add(c.Name, value)
		x.words[c.Word] = true
	}
}

// maxWord is the length past which a string is no role or scope.
const maxWord = 100

func (x *index) addFunc(fn *program.Func) {
	x.add(fn.Name, declared)
	for _, c := range fn.Consts {
		switch {
		case c.Kind == ir.FuncConst:
			x.add(program.Unversioned(c.Text), called)
		case c.Kind == ir.StringConst && len(c.Text) <= maxWord:
			x.words[c.Text] = true
		case c.Name != "":
			x.words[c.Name] = true
		}
	}
	for in := range fn.Instrs {
		member := func() string { return fn.Package.Type(in.Of).Base().Name + "." + in.Name }
		switch {
		case in.Op == ir.FieldAddr || in.Op == ir.FieldOf:
			x.add(member(), value)
		case in.Op == ir.Invoke || in.Op == ir.Bind && !strings.Contains(in.Name, "."):
			x.add(member(), called)
			x.invoked[in.Name] = true
		case in.Op == ir.Call || in.Op == ir.Bind:
			x.add(program.Unversioned(in.Name), called)
		}
	}
}
