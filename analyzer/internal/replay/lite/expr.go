package lite

import (
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

const unknownText = "text that the program builds at run time"

func (p *printer) expr(expr syntax.Expr) string {
	if p.steps++; p.steps > maxSteps {
		return p.tooLarge()
	}
	switch e := expr.(type) {
	case *syntax.Column:
		return p.column(e)
	case *syntax.Star:
		if e.Table != "" {
			return Name(e.Table) + ".*"
		}
		return "*"
	case *syntax.Literal:
		return signed(Constant(*e))
	case *syntax.ParamRef:
		return "?" + strconv.Itoa(e.Index+1)
	case *syntax.HoleExpr:
		return p.standIn(unknownText, nil)
	case *syntax.Op:
		return p.operator(e)
	case *syntax.Quantified:
		return p.quantified(e)
	case *syntax.Call:
		return p.call(e)
	case *syntax.Cast:
		return p.cast(e)
	case *syntax.Case:
		return p.caseOf(e)
	case *syntax.Row:
		return "(" + join(e.Items, p.expr) + ")"
	case *syntax.Array:
		return "json_array(" + join(e.Items, p.expr) + ")"
	case *syntax.Subquery:
		return p.subquery(e)
	case *syntax.Unknown:
		return p.standIn(e.What, e.Args)
	}
	return "NULL"
}

func (p *printer) column(c *syntax.Column) string {
	if what, ok := p.unreliable[c.Name]; ok && p.deciding {
		return p.fail("a condition depends on %s, which SQLite cannot evaluate", what)
	}
	if text, ok := p.replaced[syntax.Name{Schema: c.Table, Name: c.Name}]; ok {
		return text
	}
	name := Name(c.Name)
	if c.Name == "ctid" && p.dialect == syntax.Postgres {
		name = "rowid"
	}
	if c.Name == "xmax" && p.dialect == syntax.Postgres {
		return p.standIn(c.Name, nil)
	}
	if c.Table != "" {
		return Name(c.Table) + "." + name
	}
	return name
}

// operand brackets whatever has an operator of its own, since the dialects rank them differently.
func (p *printer) operand(e syntax.Expr) string {
	switch inner := e.(type) {
	case *syntax.Op, *syntax.Quantified:
		return "(" + p.expr(e) + ")"
	case *syntax.Cast:
		if _, plain := inner.Expr.(*syntax.Op); plain {
			return "(" + p.expr(e) + ")"
		}
	}
	return p.expr(e)
}

func isLogic(op *syntax.Op) bool {
	return op.Name == syntax.OpAnd || op.Name == syntax.OpOr || op.Name == syntax.OpNot
}

func (p *printer) logic(op *syntax.Op, spell func(syntax.Expr) string) string {
	if op.Name == syntax.OpNot {
		return "NOT (" + spell(op.Args[0]) + ")"
	}
	return strings.Join(each(op.Args, func(arg syntax.Expr) string {
		if inner, ok := arg.(*syntax.Op); ok && inner.Name == syntax.OpOr {
			return "(" + spell(arg) + ")"
		}
		return spell(arg)
	}), " "+strings.ToUpper(op.Name)+" ")
}

var plainOperators = map[string]string{
	"=": "=", "==": "=", "<>": "<>", "!=": "<>", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "is": "IS",
	"+": "+", "-": "-", "*": "*", "/": "/", "div": "/", "%": "%", "mod": "%", "&": "&", "|": "|", "<<": "<<", ">>": ">>",
	"||": "||", "->": "->", "->>": "->>", "like": "LIKE", "ilike": "LIKE", "glob": "GLOB", "xor": "<>",
}

func (p *printer) operator(op *syntax.Op) string {
	args := op.Args
	spelling, plain := plainOperators[op.Name]
	switch {
	case isLogic(op):
		return p.logic(op, p.expr)
	case len(args) == 1 && (op.Name == "-" || op.Name == "+" || op.Name == "~"):
		return op.Name + p.operand(args[0])
	case len(args) == 1:
	case op.Name == syntax.OpBetween:
		return p.operand(args[0]) + " BETWEEN " + p.operand(args[1]) + " AND " + p.operand(args[2])
	case len(args) == 3 && plain:
		return p.operand(args[0]) + " " + spelling + " " + p.operand(args[1]) + " ESCAPE " + p.operand(args[2])
	default:
		if text, special := p.typedOperator(op.Name, args[0], args[1]); special {
			return text
		}
		if plain && (op.Name != "-" || p.kind(args[0]) != JSON) {
			return p.operand(args[0]) + " " + spelling + " " + p.operand(args[1])
		}
	}
	return p.standIn("the operator "+op.Name, args)
}

// typedOperator writes the operators on times, JSON and arrays.
func (p *printer) typedOperator(name string, a, b syntax.Expr) (text string, special bool) {
	left, right := p.kind(a), p.kind(b)
	switch {
	case name == "-" && left == Time && right == Time:
		return "unixepoch(" + p.expr(a) + ") - unixepoch(" + p.expr(b) + ")", true
	case (name == "+" || name == "-") && left != Interval && (left == Time || right == Interval):
		return shift(p.expr(a), name, p.operand(b)), true
	case name == "||" && (left == JSON || right == JSON):
		return "json_patch(" + p.expr(a) + ", " + p.expr(b) + ")", true
	case name == "||" && (left == List || right == List):
		return p.standIn("the joining of arrays", []syntax.Expr{b, a}), true
	case name == "?":
		return p.operand(a) + " -> " + p.operand(b) + " IS NOT NULL", true
	case name == syntax.OpIndex:
		return p.operand(a) + " ->> (" + p.operand(b) + " - 1)", true
	case name == "&&" && (left == List || right == List):
		return "EXISTS (" + elements(p.expr(a)) + " INTERSECT " + elements(p.expr(b)) + ")", true
	case name == "@>" && (left == List || right == List):
		return "NOT EXISTS (" + elements(p.expr(b)) + " EXCEPT " + elements(p.expr(a)) + ")", true
	case name == "<@":
		return p.typedOperator("@>", b, a)
	}
	return "", false
}

func shift(moment, sign, seconds string) string {
	if sign == "-" {
		seconds = "-" + seconds
	}
	return "datetime(" + moment + ", (" + seconds + ") || ' seconds')"
}

// elements selects the items of a list. The inner query keeps the columns of json_each from hiding the list's.
func elements(list string) string {
	if strings.HasPrefix(list, "?") {
		return "SELECT value FROM json_each(" + list + ")"
	}
	return "SELECT item.value FROM (SELECT " + list + " AS list), json_each(list) AS item"
}

func (p *printer) quantified(q *syntax.Quantified) string {
	var rows string
	switch right := q.Right.(type) {
	case *syntax.Array:
		if rows = join(right.Items, p.expr); q.Op != syntax.OpEq && q.Op != syntax.OpNe {
			rows = elements("json_array(" + rows + ")")
		}
	case *syntax.Subquery:
		if rows = p.query(right.Select); right.Kind == syntax.Scalar {
			rows = elements("(" + rows + ")")
		}
	case *syntax.Literal:
		rows = elements(Quote(ListOf(right.Value)))
	default:
		rows = elements(p.expr(right))
	}
	left := p.operand(q.Left)
	test, known := plainOperators[strings.NewReplacer("~~*", "like", "~~", "like").Replace(q.Op)]
	switch {
	case q.Op == syntax.OpEq && !q.All:
		return left + " IN (" + rows + ")"
	case q.Op == syntax.OpNe && q.All:
		return left + " NOT IN (" + rows + ")"
	case !known:
		return p.standIn("the operator "+q.Op, nil)
	}
	if list, ok := q.Right.(*syntax.Array); ok {
		rows = elements(p.expr(list))
	}
	search := "EXISTS (WITH candidates (candidate) AS (" + rows + ") SELECT 1 FROM candidates WHERE "
	if test = left + " " + test + " candidate"; q.All {
		return "NOT " + search + "(" + test + ") IS NOT TRUE)"
	}
	return search + test + ")"
}

// Items returns the items of a PostgreSQL array literal such as {a,b}.
func Items(literal string) (items []string) {
	for item := range strings.SplitSeq(strings.Trim(literal, "{}"), ",") {
		if item = strings.Trim(item, `" `); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// ListOf turns a PostgreSQL array literal into JSON.
func ListOf(literal string) string { return "[" + join(Items(literal), strconv.Quote) + "]" }

func (p *printer) cast(c *syntax.Cast) string {
	kind := KindOf(c.Type)
	switch inner := c.Expr.(type) {
	case *syntax.ParamRef:
		// The value that is bound has the right kind already.
		return p.expr(inner)
	case *syntax.Literal:
		if inner.Kind == syntax.String {
			return p.typedConstant(inner.Value, kind)
		}
	}
	switch {
	case kind == Integer:
		return "CAST(" + p.expr(c.Expr) + " AS INTEGER)"
	case kind == Real || kind == Interval:
		return "CAST(" + p.expr(c.Expr) + " AS NUMERIC)"
	case c.Type == "text" || c.Type == "varchar":
		return "CAST(" + p.expr(c.Expr) + " AS TEXT)"
	case c.Type == "date":
		return "date(" + p.expr(c.Expr) + ")"
	}
	return p.operand(c.Expr)
}

func (p *printer) typedConstant(text string, kind Kind) string {
	switch kind {
	case List:
		return Quote(ListOf(text))
	case Interval:
		return p.interval(text)
	case Bool:
		return strings.ToUpper(strconv.FormatBool(text == "on" || strings.IndexAny(strings.ToLower(text), "ty1") == 0))
	case Integer, Real:
		return "CAST(" + Quote(text) + " AS NUMERIC)"
	}
	return Quote(text)
}

func (p *printer) caseOf(c *syntax.Case) string {
	text := "CASE"
	if c.Operand != nil {
		text += " " + p.expr(c.Operand)
	}
	for _, when := range c.Whens {
		spell := p.expr
		if c.Operand == nil && !p.deciding {
			// Even in a select list, the test may decide whether the caller sees a column.
			spell = func(e syntax.Expr) string { return p.condition(e, true) }
		}
		text += " WHEN " + spell(when.Condition) + " THEN " + p.expr(when.Result)
	}
	if c.Else != nil {
		text += " ELSE " + p.expr(c.Else)
	}
	return text + " END"
}

func (p *printer) subquery(s *syntax.Subquery) string {
	switch s.Kind {
	case syntax.Exists:
		return "EXISTS (" + p.query(s.Select) + ")"
	case syntax.ArrayOf:
		return "(WITH items (item) AS (" + p.query(s.Select) + ") SELECT json_group_array(item) FROM items)"
	}
	return "(" + p.query(s.Select) + ")"
}

// kind works out as much of an expression's type as the choice of operator needs.
func (p *printer) kind(expr syntax.Expr) Kind {
	if p.steps++; p.steps > maxSteps {
		return Untyped
	}
	switch e := expr.(type) {
	case *syntax.Column:
		return p.kinds[e.Name]
	case *syntax.Cast:
		return KindOf(e.Type)
	case *syntax.Array:
		return List
	case *syntax.Call:
		switch {
		case IsNow(e):
			return Time
		case e.Name == "make_interval":
			return Interval
		case strings.HasPrefix(e.Name, "jsonb_"):
			return JSON
		case len(e.Args) > 0 && (e.Name == "coalesce" || e.Name == "greatest" || e.Name == "least" || e.Name == "max" || e.Name == "min"):
			return max(p.kind(e.Args[0]), p.kind(e.Args[len(e.Args)-1]))
		}
	case *syntax.Op:
		if len(e.Args) == 2 && strings.Contains("+ - * / || ->", e.Name) {
			if left, right := p.kind(e.Args[0]), p.kind(e.Args[1]); left != Time || right != Time {
				return max(left, right)
			}
			return Interval
		}
	}
	return Untyped
}
