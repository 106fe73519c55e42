package syntax

import (
	"encoding/gob"
	"sync"
)

// RegisterGob lets encoding/gob carry trees. It must be called before one is encoded or decoded.
var RegisterGob = sync.OnceFunc(func() {
	for _, n := range []Node{
		&Select{}, &Insert{}, &Update{}, &Delete{}, &Merge{}, &Set{}, &Truncate{}, &Other{},
		&Table{}, &Derived{}, &TableFunc{}, &Join{},
		&Column{}, &Star{}, &Literal{}, &ParamRef{}, &HoleExpr{}, &Op{}, &Quantified{}, &Call{}, &Cast{}, &Case{}, &Row{}, &Array{},
		&Subquery{}, &Unknown{},
		&CreateTable{}, &AlterTable{}, &Drop{}, &Rename{}, &CreateEnum{}, &CreateView{}, &CreateFunction{}, &AlterFunction{},
		&Policy{}, &Role{}, &Grant{}, &GrantRole{}, &Block{}, &Do{}, &CreateTrigger{},
	} {
		gob.Register(n)
	}
})
