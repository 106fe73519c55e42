package statement

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// The arms of Execution.Outcome.
const (
	Found = iota
	NoRow
	Failed
)

// Request is what a call hands to the database.
type Request struct {
	Site interp.Site
	// Conn is the connection, pool or transaction.
	Conn *flow.Value
	Text *flow.Value
	// Args is the list of arguments, or nil.
	Args *flow.Value
	// Prepared is where the text was prepared, if it was.
	Prepared interp.Site
	// AtStartUp says that no request has begun, so that what is read is a setting of the server's.
	AtStartUp bool
}

// Execution is one run of a statement on one call path.
type Execution struct {
	Request
	// Supplier is the hand-written call that supplies the text.
	Supplier interp.Site
	// Variants are the forms that the statement takes. There is none if it cannot be read.
	Variants []*Variant
	// Problem says why it cannot be read, and Draft is as much of its text as is known.
	Problem error
	Draft   string
	// Unbound says that it is not known what the statement does with its arguments.
	Unbound bool
	// Truncated says that it has more forms than the budget allows.
	Truncated bool
	// LacksForms says that on some paths it has a text which did not parse, and is not among the Variants.
	LacksForms bool
	// Gaps are the fragments of the text that are not known.
	Gaps []*flow.Value
	// Outcome says whether a row matched.
	Outcome *flow.Join
	// Count is the number of rows where it is not zero.
	Count *flow.Value
	// Ran is true on the paths that ran the statement.
	Ran flow.Cell
	// InTransaction says that a transaction may be open.
	InTransaction bool
	// SetsSession says that the statement tells the database who is calling, and SetsLocally that this lasts for one transaction.
	SetsSession, SetsLocally bool
	// Setters are the statements that may have done so where this one runs.
	Setters []*Execution
	// Unread lists the tests of the principal that give no predicate.
	Unread []Tested
	// Anonymous says that no principal had been established yet.
	Anonymous bool
	// NoSignIn says that none had been on any path.
	NoSignIn bool
	// EndsHandshake says that it is anonymous, and that some value has come back from an identity provider.
	EndsHandshake bool
	// Repeats is an earlier run with the same text and values, whose outcome this one shares.
	Repeats *Execution
	// Proved says that the statement was confined when it ran.
	Proved bool
	// Identifies says that the row describes the principal.
	Identifies bool

	matched *flow.Value
	columns []*flow.Value
}

// Variant is one form of a statement, with the value of each parameter.
type Variant struct {
	*Parsed
	// Decisions holds the decisions that lead to this form.
	Decisions flow.Decisions
	Values    []*flow.Value
	// Spliced are the values that the program writes into the text, wherever they stand. If one is the
	// caller's text, the verdict describes only what the program meant.
	Spliced []*flow.Value
}

var (
	errTooLong  = errors.New("its text is too long")
	errTooLarge = errors.New("it reads too many tables, counting those of its CTEs, views and policies")
)

// Execute reads each form that a request's statement can take.
func (r *Reader) Execute(s *flow.State, request Request) *Execution {
	e := &Execution{Request: request, Outcome: s.Fork(3), Count: flow.Source(flow.FromRow, "row count")}
	e.Count.NonZero, e.matched = true, e.By(flow.True, flow.Zero, flow.Zero)
	var misfits []*Variant
	var head *flow.Value
	readForm := func() func(flow.Decisions) {
		renderer := flow.Renderer{State: s}
		text, parsed, err := r.read(newDraft(renderer.Text(request.Text), &renderer))
		if renderer.Overflowed() {
			parsed, err = nil, errTooLong
		}
		if err != nil && (e.Problem == nil || len(text.text) < len(e.Draft)) {
			e.Problem, e.Draft = err, text.text
		}
		if head == nil {
			head = headOf(renderer.Literals)
		}
		e.Gaps = append(e.Gaps, text.gaps...)
		args := spread(s, request.Args)
		fit := args.fit(parsed, text.inline)
		variants := bind(parsed, text, args, fit)
		return func(decisions flow.Decisions) {
			for _, v := range variants {
				if v.Decisions = decisions; fit || len(text.gaps) > 0 {
					e.Variants = addVariant(e.Variants, v)
				} else {
					misfits = addVariant(misfits, v)
				}
			}
		}
	}
	e.Truncated = s.Budget.Cuts(func() { s.EachForm(readForm) }, budget.Forms)
	if e.Unbound = len(e.Variants) == 0; e.Unbound {
		e.Variants = misfits
	}
	if i := slices.IndexFunc(e.Variants, func(v *Variant) bool { return v.Verdict().TooLarge }); i >= 0 {
		e.Problem, e.Draft = errTooLarge, e.Variants[i].Text
	} else if i := slices.IndexFunc(e.Variants, func(v *Variant) bool { return v.Verdict().Unread != nil }); i >= 0 {
		e.Problem, e.Draft = fmt.Errorf("not all the SQL that the routine %s runs is known", e.Variants[i].Verdict().Unread[0]), e.Variants[i].Text
	} else if len(e.Variants) > 0 && !e.Variants[0].testsOwnerUnlike(e.Draft) {
		// Most forms that do not parse are ones that the program never makes.
		e.Problem, e.Draft, e.LacksForms = nil, "", e.Problem != nil
	}
	e.Supplier = supplier(s, request, head)
	s.Store(&e.Ran, flow.True)
	return e
}

func bind(parsed []*Parsed, text filled, args arguments, fit bool) []*Variant {
	var variants []*Variant
	for _, p := range parsed {
		v := &Variant{Parsed: p, Values: make([]*flow.Value, len(p.Params)), Spliced: text.spliced}
		for i, param := range p.Params {
			value := text.inline[param]
			if value == nil {
				value = args.value(param, fit)
			}
			v.Values[i] = args.Snapshot(value)
		}
		variants = append(variants, v)
	}
	return variants
}

func addVariant(variants []*Variant, v *Variant) []*Variant {
	if slices.ContainsFunc(variants, func(old *Variant) bool {
		return old.Parsed == v.Parsed && slices.Equal(old.Values, v.Values) && slices.Equal(old.Spliced, v.Spliced) && slices.Equal(old.Decisions, v.Decisions)
	}) {
		return variants
	}
	return append(variants, v)
}

// headOf returns the constant that holds the statement's verb.
func headOf(literals []*flow.Value) *flow.Value {
	for _, literal := range literals {
		if syntax.LooksLikeSQL(literal.Name) {
			return literal
		}
	}
	return nil
}

// supplier leaves the functions that only pass the text on, and generated code.
func supplier(s *flow.State, request Request, head *flow.Value) interp.Site {
	site := request.Site
	if request.Prepared.Frame != nil && !request.Prepared.Frame.Func.Generated() {
		site = request.Prepared
	}
	if head == nil {
		head = request.Text
	}
	found := site
	for site := range site.Stack {
		if !site.Frame.Func.Generated() {
			found = site
			if !slices.ContainsFunc(site.Frame.Args(), func(arg *flow.Value) bool { return carries(s, arg, head, 0) }) {
				break
			}
		}
	}
	return found
}

// carries reports whether an argument is the text, or holds it close to its surface.
func carries(s *flow.State, arg, head *flow.Value, depth int) bool {
	const maxDepth = 6
	switch {
	case arg == nil || depth > maxDepth:
		return false
	case arg == head:
		return true
	case arg.Kind == flow.Object && arg.Type != nil && arg.Type.Elem.IsScalar():
		return carries(s, s.Read(arg), head, depth+1)
	case arg.Kind == flow.Native && len(arg.Args) > 1:
		// A query builder holds the one before it, and a piece of text.
		return arg.Args[1] == head || carries(s, arg.Args[0], head, depth)
	case arg.Kind == flow.Concat:
		return carries(s, arg.Args[0], head, depth) || arg.Args[1] == head
	case arg.Kind == flow.Choice:
		return slices.ContainsFunc(s.Alternatives(arg), func(v *flow.Value) bool { return v.Kind != flow.Choice && carries(s, v, head, depth+2) })
	case arg.Kind == flow.Converted || arg.Kind == flow.Boxed:
		return slices.ContainsFunc(arg.Args, func(v *flow.Value) bool { return carries(s, v, head, depth+1) })
	}
	return false
}

// By returns the value that depends on the statement's outcome as given.
func (e *Execution) By(found, noRow, failed *flow.Value) *flow.Value {
	return e.Outcome.Choose(found, noRow, failed)
}

// Repeat makes the statement find whatever an earlier one did.
func (e *Execution) Repeat(earlier *Execution) {
	e.Repeats, e.Outcome, e.matched = earlier, earlier.Outcome, earlier.matched
}

// Matched returns the condition that a row matched.
func (e *Execution) Matched() *flow.Value { return e.matched }

// Column is the Model of a value that was read from a row.
type Column struct {
	*Execution
	// Index is the column's place in the result. If it is negative, Name finds it; if that is empty
	// too, the value may be any column.
	Index int
	Name  string

	// placeIn is the form in which place was last found by name. Every step of a proof asks for it.
	placeIn *Variant
	place   int
}

// IsModel implements flow.Model.
func (*Column) IsModel() {}

// Output returns the index of the column among a variant's outputs, or -1.
func (c *Column) Output(v *Variant) int {
	if c.Index < 0 {
		if c.placeIn != v {
			c.placeIn, c.place = v, v.place(c.Name)
		}
		return c.place
	}
	if verdict := v.Verdict(); c.Index >= len(verdict.Outputs) || verdict.OpenEnded {
		return -1
	}
	return c.Index
}

// place returns the index of the first output with a folded name, or -1.
func (p *Parsed) place(name string) int {
	if outputs := p.Verdict().Outputs; p.places == nil {
		p.places = map[string]int{}
		for i, output := range slices.Backward(outputs) {
			p.places[naming.Fold(output.Name)] = i
		}
	}
	if i, found := p.places[name]; found && name != "" {
		return i
	}
	return -1
}

// Sources returns the table columns that the value is made from.
func (c *Column) Sources(v *Variant) []confine.Source {
	if i := c.Output(v); i >= 0 {
		return append(slices.Clip(v.Verdict().Outputs[i].Sources), v.Verdict().Choosers...)
	}
	var sources []confine.Source
	for _, ref := range v.Verdict().Refs {
		if ref.Exposed {
			sources = append(sources, confine.Source{Ref: ref})
		}
	}
	return sources
}

// Plain returns the table column that the value is, if it is one.
func (c *Column) Plain() (confine.Source, bool) {
	for _, v := range c.Variants {
		if i := c.Output(v); i >= 0 && v.Verdict().Outputs[i].Plain && len(v.Verdict().Outputs[i].Sources) == 1 {
			return c.Sources(v)[0], true
		}
	}
	return confine.Source{}, false
}

// Columns returns the values that have been read from the result.
func (e *Execution) Columns() []*flow.Value { return e.columns }

// Nth returns the value of the result's column with that index.
func (e *Execution) Nth(index int) *flow.Value { return e.column(Column{Execution: e, Index: index}) }

// Named returns the value of the result's column with that name. With no name it is any column.
func (e *Execution) Named(name string) *flow.Value {
	return e.column(Column{Execution: e, Index: -1, Name: naming.Fold(name)})
}

func (e *Execution) column(c Column) *flow.Value {
	for _, v := range e.columns {
		if known := v.Model.(*Column); known.Index == c.Index && known.Name == c.Name {
			return v
		}
	}
	v := flow.Source(flow.FromRow, c.Name)
	v.Model = &c
	if source, ok := c.Plain(); ok {
		v.Name = source.Column
		v.NonZero = isKey(source.Ref.Table, source.Column)
	}
	if e.AtStartUp {
		v.Source, v.Has = 0, flow.FromUnknown
	} else if e.Identifies {
		v.Has |= flow.FromPrincipal
	}
	e.columns = append(e.columns, v)
	return v
}

// isKey reports whether a column identifies its row, its owner or the one parent that owns it, and so is never empty.
func isKey(t *ownership.Table, column string) bool {
	if slices.Contains(t.PrimaryKey, column) {
		return true
	}
	if !slices.Contains(t.Owners, column) && (len(t.Owners) > 0 || len(t.Parents) != 1 || t.Role(column) != ownership.Parent || t.Definition == nil) {
		return false
	}
	return t.Definition == nil || slices.ContainsFunc(t.Definition.Columns, func(c *syntax.ColumnDef) bool {
		return c.Name == column && c.NotNull
	})
}

// ColumnOfValue returns the column that a value was read from, or nil.
func ColumnOfValue(v *flow.Value) *Column {
	if c, ok := v.Model.(*Column); ok && !c.AtStartUp {
		return c
	}
	return nil
}

// PlainSource returns the table column that a value is, if it was read from one unchanged.
func PlainSource(v *flow.Value) (confine.Source, bool) {
	if c := ColumnOfValue(v); c != nil {
		return c.Plain()
	}
	return confine.Source{}, false
}

// Yields reports whether the result may have a column of that name.
func (e *Execution) Yields(name string) bool {
	c := Column{Execution: e, Index: -1, Name: naming.Fold(name)}
	return slices.ContainsFunc(e.Variants, func(v *Variant) bool { return v.Verdict().OpenEnded || c.Output(v) >= 0 })
}

// Nests reports whether the result has the columns of a joined row under a name, as in doc__title.
func (e *Execution) Nests(name string) bool {
	return slices.ContainsFunc(e.Variants, func(v *Variant) bool {
		return slices.ContainsFunc(v.Verdict().Outputs, func(o confine.Output) bool {
			end := strings.LastIndex(o.Name, "__")
			return end > 0 && naming.Fold(o.Name[:end]) == naming.Fold(name)
		})
	})
}

// Transaction is the Model of a transaction. Its content is the connection.
type Transaction struct{}

// IsModel implements flow.Model.
func (Transaction) IsModel() {}

// Connection returns the handle that the statement runs on, seen through a transaction.
func (r Request) Connection() *flow.Value {
	conn := r.Conn
	for conn != nil && conn.Model == (Transaction{}) {
		conn = conn.Args[0]
	}
	return conn
}
