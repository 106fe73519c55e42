// Package fix turns the engine's repairs into edits of Go source.
//
// It reads one file's syntax and scopes, and no types, so that it works wherever the file lies. Code
// of a shape that it does not know gets no fix.
package fix

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/format"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// Edit replaces the bytes from Start to End.
type Edit struct {
	Start, End int
	Text       string
}

// Fix mends one statement.
type Fix struct {
	// File is relative to the project's root.
	File    string
	Message string
	Edits   []Edit
}

// Planner makes fixes for the files under one root.
type Planner struct {
	root  string
	files map[string]*file
}

// NewPlanner returns a planner that reads each file once.
func NewPlanner(root string) *Planner { return &Planner{root: root, files: map[string]*file{}} }

// For returns the fix for a finding, or nil. Findings on one statement get equal fixes.
func (p *Planner) For(f finding.Finding) *Fix {
	fix, _ := p.Plan(f)
	return fix
}

// Plan is For, and also says why there is no fix or, beside one, why it has no test of the row count.
func (p *Planner) Plan(f finding.Finding) (_ *Fix, refusal string) {
	switch {
	case f.Answers != nil:
		return nil, "it is a question, which only you can answer"
	case f.Repair == nil || f.Repair.Predicate == nil && f.Repair.Count == nil && f.Repair.Refusal == "":
		return nil, "no one edit is sure to mend a finding of this kind"
	case f.Repair.Predicate == nil && f.Repair.Count == nil:
		return nil, f.Repair.Refusal
	}
	source, seen := p.files[f.Statement.File]
	if !seen {
		source = open(workspace.Resolve(p.root, f.Statement.File))
		p.files[f.Statement.File] = source
	}
	if source == nil {
		return nil, "the file is generated, or cannot be read"
	}
	e := source.editor(f.Statement)
	if e == nil {
		return nil, "the call is not in the file as it is now"
	}
	var does []string
	if predicate := f.Repair.Predicate; predicate != nil {
		if refusal = e.addPredicate(f.Repair.Text, predicate, f.Principals); refusal != "" {
			return nil, refusal
		}
		does = append(does, "the test of "+predicate.Column)
	}
	// The owner test stands without the count's: a foreign row then gets the answer that a missing one has now.
	if refusal = f.Repair.Refusal; f.Repair.Count != nil {
		sure := len(e.edits)
		if refusal = e.addCountTest(f.Repair.Count); refusal == "" {
			does = append(does, "a test of the row count")
		} else {
			e.edits = e.edits[:sure]
		}
	}
	if len(does) == 0 {
		return nil, refusal
	}
	return &Fix{File: f.Statement.File, Message: "Add " + strings.Join(does, " and "), Edits: ordered(e.edits)}, refusal
}

// ordered sorts edits and drops repeats, such as an import that two fixes need.
func ordered(edits []Edit) []Edit {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, strings.Compare(a.Text, b.Text))
	})
	return slices.Compact(edits)
}

// Change is the new text of one file.
type Change struct {
	File          string
	Before, After []byte
	// Fixes counts the statements that are mended.
	Fixes int
}

// Changes applies, in memory, every fix that the findings have.
func (p *Planner) Changes(findings []finding.Finding) ([]Change, error) {
	var changes []Change
	edits := map[string][]Edit{}
	done := map[finding.Place]bool{}
	for _, f := range findings {
		fix := p.For(f)
		if fix == nil || done[f.Statement] || slices.ContainsFunc(fix.Edits, func(e Edit) bool { return collides(e, edits[fix.File]) }) {
			continue
		}
		if edits[fix.File] == nil {
			changes = append(changes, Change{File: fix.File, Before: p.files[fix.File].text})
		}
		done[f.Statement], edits[fix.File] = true, append(edits[fix.File], fix.Edits...)
		changes[slices.IndexFunc(changes, func(c Change) bool { return c.File == fix.File })].Fixes++
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.File, b.File) })
	for i := range changes {
		var err error
		if changes[i].After, err = apply(changes[i].Before, ordered(edits[changes[i].File])); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func collides(e Edit, others []Edit) bool {
	return slices.ContainsFunc(others, func(other Edit) bool { return e != other && e.Start < other.End && other.Start < e.End })
}

// apply makes the edits. A file that was in gofmt's form stays so, and any other is not reformatted.
func apply(before []byte, edits []Edit) ([]byte, error) {
	var after []byte
	from := 0
	for _, e := range edits {
		after, from = append(append(after, before[from:e.Start]...), e.Text...), e.End
	}
	after = append(after, before[from:]...)
	if neat, err := formatted(before); err != nil || !bytes.Equal(neat, before) {
		return after, err
	}
	return formatted(after)
}

// formatted is gofmt, but for keeping the text's line ends and byte order mark.
func formatted(text []byte) ([]byte, error) {
	neat, err := format.Source(text)
	if mark := []byte("\uFEFF"); bytes.HasPrefix(text, mark) {
		neat = append(mark, neat...)
	}
	return bytes.ReplaceAll(neat, []byte("\n"), []byte(lineEnd(text))), err
}

func lineEnd(text []byte) string {
	if line, _, _ := bytes.Cut(text, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// editor collects the edits of one fix.
type editor struct {
	*file
	call *ast.CallExpr
	// around holds the nodes around the call, the innermost first.
	around []ast.Node
	edits  []Edit
}

// declaration returns the top-level declaration around the call.
func (e *editor) declaration() ast.Node { return e.around[len(e.around)-2] }
