package program

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// StructsWith returns the first-party struct types that have all of one or more fields.
func (p *Program) StructsWith(names []string) []*Type {
	p.Record(Read{Kind: Structs, Name: strings.Join(names, " ")})
	if p.structs == nil {
		p.structs = p.structsByField()
	}
	return slices.DeleteFunc(slices.Clone(p.structs[names[0]]), func(t *Type) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return !slices.ContainsFunc(t.Fields(), func(f Field) bool { return f.Name == name })
		})
	})
}

func (p *Program) structsByField() map[string][]*Type {
	structs := map[string][]*Type{}
	for _, pkg := range p.Packages {
		named := map[ir.TypeID]bool{}
		add := func(t *Type) {
			for _, f := range t.Fields() {
				structs[f.Name] = append(structs[f.Name], t)
			}
		}
		for _, d := range pkg.Decls {
			// A package need not mention a type that it declares.
			named[d.Underlying] = true
			add(&Type{Kind: pkg.Type(d.Underlying).Kind, Name: d.Name, Elem: pkg.Type(d.Underlying).Elem, Decl: p.decls[d.Name]})
		}
		for id := range pkg.types {
			if t := &pkg.types[id]; t.Name == "" && !named[ir.TypeID(id)] {
				add(t)
			}
		}
	}
	return structs
}
