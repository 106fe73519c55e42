package models

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// lazyText returns text that is worked out when the statement runs, from the given values.
func lazyText(text func(r *flow.Renderer) string, from ...*flow.Value) *flow.Value {
	return flow.Formatted("SQL", func(r *flow.Renderer, _ []*flow.Value) string { return text(r) }, from...)
}

// expression is the Model of an argument that is SQL rather than data. Its content is the text.
type expression struct{}

func (expression) IsModel() {}

func newExpression(text *flow.Value) *flow.Value { return flow.Modelled(expression{}, text) }

// fragment returns text whose placeholders are replaced by the arguments.
func (e *Env) fragment(text, args *flow.Value) *flow.Value {
	args = e.Current(args)
	return lazyText(func(r *flow.Renderer) string { return substitute(r, r.Text(text), args) }, text, args)
}

// fragmentExpression is the model of a function that takes SQL and its arguments.
func fragmentExpression(e *Env, c *interp.Call) *flow.Value {
	return newExpression(e.fragment(c.Arg(0), c.Arg(1)))
}

// placeholders matches those of any builder, and the literals and comments that hide them.
var placeholders = regexp.MustCompile(`'[^']*'|--[^\n]*|\\\?|\?\?|\?\w*|\$\d+|@\w+`)

func substitute(r *flow.Renderer, text string, list *flow.Value) string {
	args, exact := r.Spread(list)
	next := 0
	nth := func(i int) string {
		switch {
		case i >= 0 && i < len(args) && (exact || args[i].Parent() == nil || args[i].Name != flow.AnyElement):
			return operandText(r, args[i])
		case exact:
			return statement.Bind(r, flow.Unknown())
		}
		return statement.Bind(r, flow.New(flow.Derived, "argument", list))
	}
	return placeholders.ReplaceAllStringFunc(text, func(mark string) string {
		n, err := strconv.Atoi(mark[1:])
		switch {
		case mark == "?":
			next++
			return nth(next - 1)
		case mark == `\?`:
			return "??"
		case err == nil && mark[0] == '?':
			return nth(n)
		case err == nil && mark[0] == '$':
			return nth(n - 1)
		case mark[0] == '@' || mark[0] == '?':
			for _, arg := range args {
				if v := statement.NamedValue(r.State, arg, mark[1:]); v != nil {
					return operandText(r, v)
				}
			}
		}
		return mark
	})
}

// sqlOf returns the text of an argument that is an expression or a query, or nil if it is data.
func sqlOf(s *flow.State, v *flow.Value) (text *flow.Value, isQuery bool) {
	inner := s.Resolve(v.Unboxed())
	for _, alt := range s.Alternatives(inner) {
		_, isChain := alt.Model.(chainLink)
		switch {
		case isChain:
			return chainText(inner), true
		case isHolder(alt):
			return chainText(heldChain(s, inner)), true
		case alt.Model == expression{}:
			return s.Map(inner, func(alt *flow.Value) *flow.Value {
				if alt.Model == (expression{}) {
					return alt.Args[0]
				}
				return alt
			}), false
		}
	}
	if isBunSQL(v) {
		return inner, false
	}
	if v.Kind == flow.Boxed && strings.HasPrefix(v.Type.Base().Name, gormClause) {
		return lazyText(func(r *flow.Renderer) string { return clauseText(r, v) }, v), false
	}
	return nil, false
}

// decideSQL decides an argument's choices only if it may be SQL: data stays one bound value.
func decideSQL(r *flow.Renderer, v *flow.Value) (text *flow.Value, isQuery bool) {
	if !slices.ContainsFunc(r.Alternatives(v), func(alt *flow.Value) bool { text, _ := sqlOf(r.State, alt); return text != nil }) {
		return nil, false
	}
	if v = r.Decide(v); v == nil {
		return nil, false
	}
	return sqlOf(r.State, v)
}

// operandText returns what stands in a placeholder's place.
func operandText(r *flow.Renderer, v *flow.Value) string {
	if text, _ := decideSQL(r, v); text != nil {
		return r.Text(text)
	}
	return statement.Bind(r, v)
}

// valueText is operandText where no parentheses were written for a subquery.
func valueText(r *flow.Renderer, v *flow.Value) string {
	if text, isQuery := decideSQL(r, v); isQuery {
		return wrapped(r.Text(text))
	}
	return operandText(r, v)
}

// assignment gives a column a value, or compares it with one.
type assignment struct {
	column string
	value  *flow.Value
}

// assignments is the Model of a piece that lists columns with their values.
type assignments func(r *flow.Renderer) []assignment

func (assignments) IsModel() {}

// The Names of assignments whose first content is the name of their column, or a map by column.
const (
	namedColumn   = "column"
	mappedColumns = "columns"
)

func assign(column, value *flow.Value) *flow.Value {
	piece := flow.Modelled(assignments(func(r *flow.Renderer) []assignment { return []assignment{{r.Text(column), value}} }), column, value)
	piece.Name = namedColumn
	return piece
}

func assignAll(pairs []assignment) *flow.Value {
	var values []*flow.Value
	for _, pair := range pairs {
		values = append(values, pair.value)
	}
	return flow.Modelled(assignments(func(*flow.Renderer) []assignment { return pairs }), values...)
}

// assignMap returns the assignments of a map whose keys are columns, once rename has seen them.
func (e *Env) assignMap(m *flow.Value, rename func(string) string) *flow.Value {
	content := e.Snapshot(m)
	piece := flow.Modelled(assignments(func(r *flow.Renderer) []assignment {
		pairs := mapPairs(r, content)
		for i := range pairs {
			pairs[i].column = rename(pairs[i].column)
		}
		return pairs
	}), content)
	piece.Name = mappedColumns
	return piece
}

func mapPairs(r *flow.Renderer, m *flow.Value) []assignment {
	entries, exact := r.DecidedEntries(m)
	var pairs []assignment
	for _, entry := range entries {
		pairs = append(pairs, assignment{r.Text(entry.Key), entry.Value})
	}
	if !exact {
		pairs = append(pairs, assignment{r.Hole(m), flow.Unknown()})
	}
	return pairs
}

func setText(r *flow.Renderer, pairs []assignment) string {
	var texts []string
	for _, pair := range pairs {
		texts = append(texts, pair.column+" = "+valueText(r, pair.value))
	}
	return strings.Join(texts, ", ")
}

// comparators maps the names that builders give to comparisons to their operators.
var comparators = map[string]string{
	"Eq": "=", "NotEq": "<>", "Neq": "<>", "Lt": "<", "LtOrEq": "<=", "Lte": "<=", "Gt": ">", "GtOrEq": ">=", "Gte": ">=",
	"Like": "LIKE", "NotLike": "NOT LIKE", "ILike": "ILIKE", "NotILike": "NOT ILIKE", "IN": "IN", "In": "IN", "NotIn": "NOT IN",
}

// comparison compares a column with a value. Equality with nil or with a list changes its form.
func comparison(r *flow.Renderer, column, operator string, v *flow.Value) string {
	v = r.Resolve(v)
	isList := v.Kind == flow.Boxed && v.Type.IsList()
	switch equality := operator == "=" || operator == "<>"; {
	case equality && v.Kind == flow.ZeroKind:
		return column + map[string]string{"=": " IS NULL", "<>": " IS NOT NULL"}[operator]
	case equality && isList:
		operator = map[string]string{"=": "IN", "<>": "NOT IN"}[operator]
	}
	if strings.HasSuffix(operator, "IN") {
		if elements, exact := r.Elements(v.Unboxed()); exact && len(elements) == 1 {
			v = elements[0]
		}
		return column + " " + operator + " (" + operandText(r, v) + ")"
	}
	return column + " " + operator + " " + valueText(r, v)
}

func compared(column *flow.Value, operator string, v *flow.Value) *flow.Value {
	return lazyText(func(r *flow.Renderer) string { return comparison(r, r.Text(column), operator, v) }, column, v)
}

// operand returns the text that stands for an argument.
func operand(v *flow.Value) *flow.Value {
	return lazyText(func(r *flow.Renderer) string { return valueText(r, v) }, v)
}

// spaced returns the texts that are not empty, with spaces between them.
func spaced(texts ...*flow.Value) *flow.Value {
	return lazyText(func(r *flow.Renderer) string {
		return joinFilled(" ", eachText(r, flow.NewList(texts...), (*flow.Renderer).Text)...)
	}, texts...)
}

// comparisons compares each column of a map with its value.
func comparisons(r *flow.Renderer, m *flow.Value, operator string) string {
	var texts []string
	for _, pair := range mapPairs(r, m) {
		texts = append(texts, comparison(r, pair.column, operator, pair.value))
	}
	return strings.Join(texts, " AND ")
}

// eachText renders the elements of a list that exist under the present decisions.
func eachText(r *flow.Renderer, list *flow.Value, text func(*flow.Renderer, *flow.Value) string) []string {
	elements, _ := r.Spread(list)
	var texts []string
	for _, element := range elements {
		if element = r.Decide(element); element != nil {
			texts = append(texts, text(r, element))
		}
	}
	return texts
}

func grouped(condition *flow.Value) *flow.Value {
	return lazyText(func(r *flow.Renderer) string { return groupedText(r.Text(condition)) }, condition)
}

// groupedText puts a condition in parentheses if an OR in it could bind to its neighbours.
func groupedText(text string) string {
	depth := 0
	for _, token := range syntax.Tokens(text, "") {
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case token.Is("or") && depth == 0:
			return wrapped(text)
		}
	}
	return text
}

// negated returns the opposite of a condition, or nothing for none.
func negated(condition *flow.Value) *flow.Value {
	return lazyText(func(r *flow.Renderer) string { return headed("NOT", wrapped(r.Text(condition))) }, condition)
}
