package program

import (
	"slices"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// TestOnlyFittingTypesAreTried keeps the search for implementers from growing with the types that merely
// share a method's name.
func TestOnlyFittingTypesAreTried(t *testing.T) {
	const count, generic = 1000, 500
	p, decls := New(nil), make([]*Decl, count)
	for i := range decls {
		m := ir.Method{Name: "Get", Shape: uint32(i + 1)}
		if i == generic {
			m.Shape = 0
		}
		decls[i] = &Decl{}
		p.addOwner(m, decls[i])
	}
	for shape, want := range map[uint32][]*Decl{
		0: decls, 1: {decls[0], decls[generic]}, count: {decls[generic], decls[count-1]}, count + 1: {decls[generic]},
	} {
		if got := p.mayHave(ir.Method{Name: "Get", Shape: shape}); !slices.Equal(got, want) {
			t.Errorf("shape %d: %d types are tried, want %d in their order", shape, len(got), len(want))
		}
	}
}
