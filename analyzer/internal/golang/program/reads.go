package program

import (
	"fmt"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// ReadKind is a kind of question that can be asked of a program or its project.
type ReadKind uint8

// The kinds of read. Each comment says what Name and Detail hold.
const (
	// Signature and Body are of the function Name, which need not exist.
	Signature ReadKind = iota
	Body
	// Declaration is of the type Name, Method of its method Detail, and Methods of them all.
	Declaration
	Method
	Methods
	// Implementers are those of the interface whose methods Name spells.
	Implementers
	// Constants are those that stand for the word Name.
	Constants
	// Structs are those that have each of the space-separated fields in Name.
	Structs
	// Lines are the positions of all the code in the file Name.
	Lines
	// Everything is a search of the whole program.
	Everything
	// File is the project's file or folder Name, Table the schema's table, and Query the place and comments of a named query.
	File
	Table
	Query
	// Modelled is a model's question Detail about the function Name, which the whole program answers with yes or no.
	Modelled
	// Store asks whether the function Name may set the field Detail.
	Store
	// Today is the date.
	Today
	// Label is no question. It tells apart pieces of work that ask the same ones.
	Label
)

// Read is one question, which can be asked again of a later version of the program.
type Read struct {
	Kind         ReadKind
	Name, Detail string
}

// Reads lists the questions that some work has asked, each once.
type Reads struct {
	List []Read
	// Signatures says that a look-up of a function reads only its signature, until the function is run
	// or its instructions are read. The wiring looks up every handler.
	Signatures bool
	// Kept lists those behind what the work has left for later work, and KeptAll says that any may be.
	Kept    []Read
	KeptAll bool

	seen map[Read]bool
}

// Release lets go of a list that is done with. Functions still point at it.
func (r *Reads) Release() { *r = Reads{} }

// Watch has later questions added to a list, which may be nil. It returns the list that had them until now.
func (p *Program) Watch(reads *Reads) (earlier *Reads) {
	earlier, p.reads = p.reads, reads
	return earlier
}

// Watching returns the list that questions are added to, or nil.
func (p *Program) Watching() *Reads { return p.reads }

// Record adds a question to the list that is watching, if any.
func (p *Program) Record(read Read) {
	r := p.reads
	if r == nil || r.seen[read] {
		return
	}
	if r.seen == nil {
		r.seen = map[Read]bool{}
	}
	r.seen[read], r.List = true, append(r.List, read)
}

// RecordBody records that the function's code has been read.
func (f *Func) RecordBody() {
	if p := f.Package.program; p.reads != nil && f.readBy != p.reads {
		f.readBy = p.reads
		p.Record(Read{Kind: Body, Name: f.Name})
	}
}

func (p *Program) recordLookup(name string, found *Func) {
	switch {
	case found == nil:
		if strings.HasPrefix(name, p.Prefix) {
			p.Record(Read{Kind: Signature, Name: name})
		}
	case p.reads.Signatures && !found.Generated():
		p.Record(Read{Kind: Signature, Name: name})
	default:
		found.RecordBody()
	}
}

func commonPrefix(packages []*Package) (prefix string) {
	for i, pkg := range packages {
		if i == 0 {
			prefix = pkg.Path
		}
		for !strings.HasPrefix(pkg.Path, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return prefix
}

func spellMethods(methods []ir.Method) string {
	var text []byte
	for _, m := range methods {
		text = fmt.Appendf(text, "%s %d\n", m.Name, m.Shape)
	}
	return string(text)
}

// InterfaceOf returns an interface with the methods that a read of its implementers spells.
func InterfaceOf(read Read) *Type {
	t := &Type{Kind: ir.Interface}
	for line := range strings.Lines(read.Name) {
		var m ir.Method
		_, _ = fmt.Sscan(line, &m.Name, &m.Shape) // spellMethods wrote it
		t.Methods = append(t.Methods, m)
	}
	return t
}
