package program

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// methodOwners lists the types that have a method of one name, in order. Every store of a layered
// service has a Get, so only the signature tells them apart.
type methodOwners struct {
	all []*Decl
	// generic are those whose method fits any shape. Each list of byShape includes them.
	generic []*Decl
	byShape map[uint32][]*Decl
}

func (p *Program) addOwner(m ir.Method, d *Decl) {
	owners := p.byMethod[m.Name]
	if owners == nil {
		owners = &methodOwners{byShape: map[uint32][]*Decl{}}
		p.byMethod[m.Name] = owners
	}
	if m.Shape != 0 {
		owners.byShape[m.Shape] = append(p.mayHave(m), d)
	} else {
		owners.generic = append(owners.generic, d)
		for shape, decls := range owners.byShape {
			owners.byShape[shape] = append(decls, d)
		}
	}
	owners.all = append(owners.all, d)
}

// mayHave returns the types that have a method which fits an interface's.
func (p *Program) mayHave(m ir.Method) []*Decl {
	owners := p.byMethod[m.Name]
	switch {
	case owners == nil:
		return nil
	case m.Shape == 0:
		return owners.all
	case owners.byShape[m.Shape] == nil:
		return slices.Clip(owners.generic)
	}
	return owners.byShape[m.Shape]
}
