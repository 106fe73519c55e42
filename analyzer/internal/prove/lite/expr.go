package lite

import (
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

const unknownText = "text that the program builds at run time"

func (p *printer) expr(expr sqltree.Expr) string {
	if p.steps++; p.steps > maxSteps {
		return p.tooLarge()
	}
	switch e := expr.(type) {
	case *sqltree.Column:
		return p.column(e)
	case *sqltree.Star:
		if e.Table != "" {
			return Name(e.Table) + ".*"
		}
		return "*"
	case *sqltree.Literal:
		return signed(Constant(*e))
	case *sqltree.ParamRef:
		return "?" + strconv.Itoa(e.Index+1)
	case *sqltree.HoleExpr:
		return p.standIn(unknownText, nil)
	case *sqltree.Op:
		return p.operator(e)
	case *sqltree.Quantified:
		return p.quantified(e)
	case *sqltree.Call:
		return p.call(e)
	case *sqltree.Cast:
		return p.cast(e)
	case *sqltree.Case:
		return p.caseOf(e)
	case *sqltree.Row:
		return "(" + join(e.Items, p.expr) + ")"
	case *sqltree.Array:
		return "json_array(" + join(e.Items, p.expr) + ")"
	case *sqltree.Subquery:
		return p.subquery(e)
	case *sqltree.Unknown:
		return p.standIn(e.What, e.Args)
	}
	return "NULL"
}

func (p *printer) column(c *sqltree.Column) string {
	if what, ok := p.unreliable[c.Name]; ok && p.deciding {
		return p.fail("a condition depends on %s, which SQLite cannot evaluate", what)
	}
	if text, ok := p.replaced[sqltree.Name{Schema: c.Table, Name: c.Name}]; ok {
		return text
	}
	name := Name(c.Name)
	if c.Name == "ctid" && p.dialect == sqltree.Postgres {
		name = "rowid"
	}
	if c.Name == "xmax" && p.dialect == sqltree.Postgres {
		return p.standIn(c.Name, nil)
	}
	if c.Table != "" {
		return Name(c.Table) + "." + name
	}
	return name
}

// operand brackets whatever has an operator of its own, since the dialects rank them differently.
func (p *printer) operand(e sqltree.Expr) string {
	switch inner := e.(type) {
	case *sqltree.Op, *sqltree.Quantified:
		return "(" + p.expr(e) + ")"
	case *sqltree.Cast:
		if _, plain := inner.Expr.(*sqltree.Op); plain {
			return "(" + p.expr(e) + ")"
		}
	}
	return p.expr(e)
}

func isLogic(op *sqltree.Op) bool {
	return op.Name == sqltree.OpAnd || op.Name == sqltree.OpOr || op.Name == sqltree.OpNot
}

func (p *printer) logic(op *sqltree.Op, spell func(sqltree.Expr) string) string {
	if op.Name == sqltree.OpNot {
		return "NOT (" + spell(op.Args[0]) + ")"
	}
	return strings.Join(each(op.Args, func(arg sqltree.Expr) string {
		if inner, ok := arg.(*sqltree.Op); ok && inner.Name == sqltree.OpOr {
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

func (p *printer) operator(op *sqltree.Op) string {
	args := op.Args
	spelling, plain := plainOperators[op.Name]
	switch {
	case isLogic(op):
		return p.logic(op, p.expr)
	case len(args) == 1 && (op.Name == "-" || op.Name == "+" || op.Name == "~"):
		return op.Name + p.operand(args[0])
	case len(args) == 1:
	case op.Name == sqltree.OpBetween:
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
func (p *printer) typedOperator(name string, a, b sqltree.Expr) (text string, special bool) {
	left, right := p.kind(a), p.kind(b)
	switch {
	case name == "-" && left == Time && right == Time:
		return "unixepoch(" + p.expr(a) + ") - unixepoch(" + p.expr(b) + ")", true
	case (name == "+" || name == "-") && left != Interval && (left == Time || right == Interval):
		return shift(p.expr(a), name, p.operand(b)), true
	case name == "||" && (left == JSON || right == JSON):
		return "json_patch(" + p.expr(a) + ", " + p.expr(b) + ")", true
	case name == "||" && (left == List || right == List):
		return p.standIn("the joining of arrays", []sqltree.Expr{b, a}), true
	case name == "?":
		return p.operand(a) + " -> " + p.operand(b) + " IS NOT NULL", true
	case name == sqltree.OpIndex:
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

func (p *printer) quantified(q *sqltree.Quantified) string {
	var rows string
	switch right := q.Right.(type) {
	case *sqltree.Array:
		if rows = join(right.Items, p.expr); q.Op != sqltree.OpEq && q.Op != sqltree.OpNe {
			rows = elements("json_array(" + rows + ")")
		}
	case *sqltree.Subquery:
		if rows = p.query(right.Select); right.Kind == sqltree.Scalar {
			rows = elements("(" + rows + ")")
		}
	case *sqltree.Literal:
		rows = elements(Quote(ListOf(right.Value)))
	default:
		rows = elements(p.expr(right))
	}
	left := p.operand(q.Left)
	test, known := plainOperators[strings.NewReplacer("~~*", "like", "~~", "like").Replace(q.Op)]
	switch {
	case q.Op == sqltree.OpEq && !q.All:
		return left + " IN (" + rows + ")"
	case q.Op == sqltree.OpNe && q.All:
		return left + " NOT IN (" + rows + ")"
	case !known:
		return p.standIn("the operator "+q.Op, nil)
	}
	if list, ok := q.Right.(*sqltree.Array); ok {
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

func (p *printer) cast(c *sqltree.Cast) string {
	kind := KindOf(c.Type)
	switch inner := c.Expr.(type) {
	case *sqltree.ParamRef:
		// The value that is bound has the right kind already.
		return p.expr(inner)
	case *sqltree.Literal:
		if inner.Kind == sqltree.String {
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

func (p *printer) caseOf(c *sqltree.Case) string {
	text := "CASE"
	if c.Operand != nil {
		text += " " + p.expr(c.Operand)
	}
	for _, when := range c.Whens {
		text += " WHEN " + p.expr(when.Condition) + " THEN " + p.expr(when.Result)
	}
	if c.Else != nil {
		text += " ELSE " + p.expr(c.Else)
	}
	return text + " END"
}

func (p *printer) subquery(s *sqltree.Subquery) string {
	switch s.Kind {
	case sqltree.Exists:
		return "EXISTS (" + p.query(s.Select) + ")"
	case sqltree.ArrayOf:
		return "(WITH items (item) AS (" + p.query(s.Select) + ") SELECT json_group_array(item) FROM items)"
	}
	return "(" + p.query(s.Select) + ")"
}

// kind works out as much of an expression's type as the choice of operator needs.
func (p *printer) kind(expr sqltree.Expr) Kind {
	if p.steps++; p.steps > maxSteps {
		return Untyped
	}
	switch e := expr.(type) {
	case *sqltree.Column:
		return p.kinds[e.Name]
	case *sqltree.Cast:
		return KindOf(e.Type)
	case *sqltree.Array:
		return List
	case *sqltree.Call:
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
	case *sqltree.Op:
		if len(e.Args) == 2 && strings.Contains("+ - * / || ->", e.Name) {
			if left, right := p.kind(e.Args[0]), p.kind(e.Args[1]); left != Time || right != Time {
				return max(left, right)
			}
			return Interval
		}
	}
	return Untyped
}
