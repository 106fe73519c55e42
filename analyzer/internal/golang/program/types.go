package program

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Type is a Go type. Equal types of two packages are two values, so compare them with Identical.
type Type struct {
	Kind ir.Kind
	// Name is that of a named type, without the major version of its import path if it is external.
	Name            string
	Args            []*Type
	Elem            *Type
	Len             int64
	Params, Results []*Type
	Methods         []ir.Method
	// Decl is set for a first-party named type.
	Decl *Decl

	fields []Field
}

// Field is one field of a struct.
type Field struct {
	Name     string
	Type     *Type
	Tag      string
	Embedded bool
}

// Decl is the declaration of a first-party type.
type Decl struct {
	*ir.TypeDecl
	Package *Package
}

var majorVersion = regexp.MustCompile(`/v[0-9]+([./])`)

// Unversioned drops the major version from a qualified name, so that one model serves all versions.
func Unversioned(name string) string {
	if rest, moved := strings.CutPrefix(name, "github.com/bufbuild/connect-go."); moved {
		return "connectrpc.com/connect." + rest
	}
	if !strings.Contains(name, "/v") {
		return name
	}
	return majorVersion.ReplaceAllString(name, "$1")
}

func (p *Program) resolveTypes(pkg *Package) {
	list := func(ids []ir.TypeID) []*Type {
		types := make([]*Type, len(ids))
		for i, id := range ids {
			types[i] = pkg.Type(id)
		}
		return types
	}
	for i := range pkg.Types {
		s, t := &pkg.Types[i], &pkg.types[i]
		*t = Type{
			Kind: s.Kind, Name: s.Name, Args: list(s.Args), Elem: pkg.Type(s.Elem), Len: s.Len,
			Params: list(s.Params), Results: list(s.Results), Methods: s.Methods, Decl: p.decls[s.Name],
		}
		if t.Decl == nil {
			t.Name = Unversioned(t.Name)
		}
		for _, f := range s.Fields {
			t.fields = append(t.fields, Field{f.Name, pkg.Type(f.Type), f.Tag, f.Embedded})
		}
	}
}

// Underlying returns the type that a first-party name stands for, and otherwise the type itself.
func (t *Type) Underlying() *Type {
	if t.Decl == nil {
		return t
	}
	return t.Decl.Package.Type(t.Decl.Underlying)
}

// Fields returns the fields of a struct. Those of an external named struct are not known.
func (t *Type) Fields() []Field { return t.Underlying().fields }

// Base strips pointers.
func (t *Type) Base() *Type {
	for depth := 0; t.Kind == ir.Pointer && depth < 4; depth++ {
		t = t.Elem
	}
	return t
}

// Is reports whether the type is the named type or a pointer to it.
func (t *Type) Is(name string) bool { return t.Base().Name == name }

// IsError reports whether the type is error.
func (t *Type) IsError() bool { return t.Name == "error" }

// IsList reports whether the type is a slice or array of anything but bytes.
func (t *Type) IsList() bool {
	return (t.Kind == ir.Slice || t.Kind == ir.Array) && !t.IsBytes()
}

// IsBytes reports whether the type is a slice or array of bytes.
func (t *Type) IsBytes() bool {
	return (t.Kind == ir.Slice || t.Kind == ir.Array) && (t.Elem.Name == "uint8" || t.Elem.Name == "byte")
}

// IsScalar reports whether the type is a boolean, number or string.
func (t *Type) IsScalar() bool { return t.Kind >= ir.Bool && t.Kind <= ir.String }

// Members returns the members of a tuple, or else the type alone.
func (t *Type) Members() []*Type {
	if t.Kind == ir.Tuple {
		return t.Results
	}
	return []*Type{t}
}

// Identical reports whether two types are the same, as far as summaries can tell.
func Identical(a, b *Type) bool {
	switch {
	case a.Kind != b.Kind || a.Name != b.Name:
		return false
	case a.Name != "":
		return true
	case a.Kind >= ir.Pointer && a.Kind <= ir.Chan:
		return Identical(a.Elem, b.Elem)
	}
	return len(a.fields) == len(b.fields)
}

// Method looks a method up in the declared type's method set.
func (d *Decl) Method(name string) (ir.Method, bool) {
	d.Package.program.Record(Read{Method, d.Name, name})
	i, ok := slices.BinarySearchFunc(d.Methods, name, func(m ir.Method, name string) int {
		return strings.Compare(m.Name, name)
	})
	if !ok {
		return ir.Method{}, false
	}
	return d.Methods[i], true
}

// AllMethods returns the declared type's method set.
func (d *Decl) AllMethods() []ir.Method {
	d.Package.program.Record(Read{Kind: Methods, Name: d.Name})
	return d.Methods
}

// Implements reports whether the declared type has every method of the interface.
func (d *Decl) Implements(iface *Type) bool {
	for _, want := range iface.Methods {
		got, ok := d.Method(want.Name)
		if !ok || got.Shape != want.Shape && got.Shape != 0 && want.Shape != 0 {
			return false
		}
	}
	return true
}

var doubleName = regexp.MustCompile(`(?i)(^|[./_])(mock|fake|stub|unimplemented|noop|nop)[^./]*$|/(mocks?|fakes?|testutils?|testing)[./]|mock$`)

// isDouble reports whether the type stands in for a real implementation.
func (d *Decl) isDouble() bool {
	return doubleName.MatchString(d.Name) || strings.HasSuffix(d.Package.Files[d.File].Path, "_test.go")
}

// Implementers returns the first-party types that implement an interface, test doubles aside.
func (p *Program) Implementers(iface *Type) []*Decl {
	if len(iface.Methods) == 0 {
		return nil
	}
	found, ok := p.implementers[iface]
	if !ok {
		found = implementers{p.findImplementers(iface), Read{Kind: Implementers, Name: spellMethods(iface.Methods)}}
		p.implementers[iface] = found
	}
	p.Record(found.read)
	return found.decls
}

// implementers are those of one interface, with the question that finds them.
type implementers struct {
	decls []*Decl
	read  Read
}

func (p *Program) findImplementers(iface *Type) (found []*Decl) {
	defer p.Watch(p.Watch(nil))
	rarest := slices.MinFunc(iface.Methods, func(a, b ir.Method) int {
		return len(p.mayHave(a)) - len(p.mayHave(b))
	})
	for _, d := range p.mayHave(rarest) {
		if d.Implements(iface) {
			found = append(found, d)
		}
	}
	return found
}

// IsVerdict reports whether a result of the type can only say yes or no.
func (t *Type) IsVerdict() bool { return t.IsError() || t.Kind == ir.Bool }
