package program

import (
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

func TestAStructIsFoundThoughItsPackageNeverMentionsIt(t *testing.T) {
	p := New([]*ir.Package{{
		Path:  "example.com/rows",
		Files: []ir.File{{}},
		Types: []ir.Type{{}, {Kind: ir.Struct, Fields: []ir.Field{{Name: "ID"}, {Name: "Password", Tag: `json:"-"`}}}},
		Decls: []ir.TypeDecl{{Name: "example.com/rows.User", Underlying: 1}},
	}})
	if found := p.StructsWith([]string{"Password", "ID"}); len(found) != 1 || found[0].Name != "example.com/rows.User" {
		t.Errorf("want User, got %v", found)
	}
}
