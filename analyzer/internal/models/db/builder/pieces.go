package builder

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// expression is the Model of an argument that is SQL rather than data. Its content is the text.
type expression struct{}

func (expression) IsModel() {}

func NewExpression(text *flow.Value) *flow.Value { return flow.Modelled(expression{}, text) }

// Fragment returns text whose placeholders are replaced by the arguments.
func Fragment(e *models.Env, text, args *flow.Value) *flow.Value {
	args = e.Current(args)
	return models.LazyText(func(r *flow.Renderer) string { return Substitute(r, r.Text(text), args) }, text, args)
}

// FragmentExpression is the model of a function that takes SQL and its arguments.
func FragmentExpression(e *models.Env, c *interp.Call) *flow.Value {
	return NewExpression(Fragment(e, c.Arg(0), c.Arg(1)))
}

// placeholders matches those of any builder, and the literals and comments that hide them.
var placeholders = regexp.MustCompile(`'[^']*'|--[^\n]*|\\\?|\?\?|\?\w*|\$\d+|@\w+`)

func Substitute(r *flow.Renderer, text string, list *flow.Value) string {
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

// SQLOf returns the text of an argument that is an expression or a query, or nil if it is data.
func SQLOf(s *flow.State, v *flow.Value) (text *flow.Value, isQuery bool) {
	inner := s.Resolve(v.Unboxed())
	for _, alt := range s.Alternatives(inner) {
		_, isChain := alt.Model.(chainLink)
		switch {
		case isChain:
			return ChainText(inner), true
		case IsHolder(alt):
			return ChainText(HeldChain(s, inner)), true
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
	if v.Kind == flow.Boxed && strings.HasPrefix(v.Type.Base().Name, GORMClausePath) {
		return models.LazyText(func(r *flow.Renderer) string { return ClauseText(r, v) }, v), false
	}
	return nil, false
}

// DecideSQL decides an argument's choices only if it may be SQL: data stays one bound value.
func DecideSQL(r *flow.Renderer, v *flow.Value) (text *flow.Value, isQuery bool) {
	if !slices.ContainsFunc(r.Alternatives(v), func(alt *flow.Value) bool { text, _ := SQLOf(r.State, alt); return text != nil }) {
		return nil, false
	}
	if v = r.Decide(v); v == nil {
		return nil, false
	}
	return SQLOf(r.State, v)
}

// operandText returns what stands in a placeholder's place.
func operandText(r *flow.Renderer, v *flow.Value) string {
	if text, _ := DecideSQL(r, v); text != nil {
		return r.Text(text)
	}
	return statement.Bind(r, v)
}

// valueText is operandText where no parentheses were written for a subquery.
func valueText(r *flow.Renderer, v *flow.Value) string {
	if text, isQuery := DecideSQL(r, v); isQuery {
		return Wrapped(r.Text(text))
	}
	return operandText(r, v)
}

// Assignment gives a column a value, or compares it with one.
type Assignment struct {
	Column string
	Value  *flow.Value
}

// Assignments is the Model of a piece that lists columns with their values.
type Assignments func(r *flow.Renderer) []Assignment

func (Assignments) IsModel() {}

// The Names of assignments whose first content is the name of their column, or a map by column.
const (
	namedColumn   = "column"
	mappedColumns = "columns"
)

func Assign(column, value *flow.Value) *flow.Value {
	piece := flow.Modelled(Assignments(func(r *flow.Renderer) []Assignment { return []Assignment{{r.Text(column), value}} }), column, value)
	piece.Name = namedColumn
	return piece
}

func AssignAll(pairs []Assignment) *flow.Value {
	var values []*flow.Value
	for _, pair := range pairs {
		values = append(values, pair.Value)
	}
	return flow.Modelled(Assignments(func(*flow.Renderer) []Assignment { return pairs }), values...)
}

// AssignMap returns the assignments of a map whose keys are columns, once rename has seen them.
func AssignMap(e *models.Env, m *flow.Value, rename func(string) string) *flow.Value {
	content := e.Snapshot(m)
	piece := flow.Modelled(Assignments(func(r *flow.Renderer) []Assignment {
		pairs := MapPairs(r, content)
		for i := range pairs {
			pairs[i].Column = rename(pairs[i].Column)
		}
		return pairs
	}), content)
	piece.Name = mappedColumns
	return piece
}

func MapPairs(r *flow.Renderer, m *flow.Value) []Assignment {
	entries, exact := r.DecidedEntries(m)
	var pairs []Assignment
	for _, entry := range entries {
		pairs = append(pairs, Assignment{r.Text(entry.Key), entry.Value})
	}
	if !exact {
		pairs = append(pairs, Assignment{r.Hole(m), flow.Unknown()})
	}
	return pairs
}

func setText(r *flow.Renderer, pairs []Assignment) string {
	var texts []string
	for _, pair := range pairs {
		texts = append(texts, pair.Column+" = "+valueText(r, pair.Value))
	}
	return strings.Join(texts, ", ")
}

// Comparators maps the names that builders give to comparisons to their operators.
var Comparators = map[string]string{
	"Eq": "=", "NotEq": "<>", "Neq": "<>", "Lt": "<", "LtOrEq": "<=", "Lte": "<=", "Gt": ">", "GtOrEq": ">=", "Gte": ">=",
	"Like": "LIKE", "NotLike": "NOT LIKE", "ILike": "ILIKE", "NotILike": "NOT ILIKE", "IN": "IN", "In": "IN", "NotIn": "NOT IN",
}

// Comparison compares a column with a value. Equality with nil or with a list changes its form.
func Comparison(r *flow.Renderer, column, operator string, v *flow.Value) string {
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

func Compared(column *flow.Value, operator string, v *flow.Value) *flow.Value {
	return models.LazyText(func(r *flow.Renderer) string { return Comparison(r, r.Text(column), operator, v) }, column, v)
}

// Operand returns the text that stands for an argument.
func Operand(v *flow.Value) *flow.Value {
	return models.LazyText(func(r *flow.Renderer) string { return valueText(r, v) }, v)
}

// Spaced returns the texts that are not empty, with spaces between them.
func Spaced(texts ...*flow.Value) *flow.Value {
	return models.LazyText(func(r *flow.Renderer) string {
		return models.JoinFilled(" ", models.EachText(r, flow.NewList(texts...), (*flow.Renderer).Text)...)
	}, texts...)
}

// Comparisons compares each column of a map with its value.
func Comparisons(r *flow.Renderer, m *flow.Value, operator string) string {
	var texts []string
	for _, pair := range MapPairs(r, m) {
		texts = append(texts, Comparison(r, pair.Column, operator, pair.Value))
	}
	return strings.Join(texts, " AND ")
}

func Grouped(condition *flow.Value) *flow.Value {
	return models.LazyText(func(r *flow.Renderer) string { return GroupedText(r.Text(condition)) }, condition)
}

// GroupedText puts a condition in parentheses if an OR in it could bind to its neighbours.
func GroupedText(text string) string {
	depth := 0
	for _, token := range syntax.Tokens(text, "") {
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case token.Is("or") && depth == 0:
			return Wrapped(text)
		}
	}
	return text
}

// Negated returns the opposite of a condition, or nothing for none.
func Negated(condition *flow.Value) *flow.Value {
	return models.LazyText(func(r *flow.Renderer) string { return Headed("NOT", Wrapped(r.Text(condition))) }, condition)
}

// UnlessEmpty returns a condition that a library leaves out where a list is empty.
func UnlessEmpty(e *models.Env, list, condition *flow.Value) *flow.Value {
	return e.Select(e.Filled(e.Current(e.Snapshot(list))), condition, flow.Zero)
}
