package program

import "github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"

// StructsByField lists, for the name of each field, the first-party struct types that have it.
func (p *Program) StructsByField() map[string][]*Type {
	structs := map[string][]*Type{}
	for _, pkg := range p.Packages {
		named := map[ir.TypeID]bool{}
		for _, d := range pkg.Decls {
			named[d.Underlying] = true
		}
		for id := range pkg.types {
			t := &pkg.types[id]
			if t.Decl != nil && t.Decl.Package == pkg || t.Name == "" && !named[ir.TypeID(id)] {
				for _, f := range t.Fields() {
					structs[f.Name] = append(structs[f.Name], t)
				}
			}
		}
	}
	return structs
}
