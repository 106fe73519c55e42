package syntax

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	my "github.com/sqlc-dev/marino/ast"
	myconst "github.com/sqlc-dev/marino/mysql"
	"github.com/sqlc-dev/marino/opcode"
	mytypes "github.com/sqlc-dev/marino/types"
)

func (m *mysql) exprs(list []my.ExprNode) []Expr { return each(list, m.expr) }

func (m *mysql) expr(expr my.ExprNode) Expr {
	switch e := expr.(type) {
	case nil:
		return nil
	case *my.ColumnNameExpr:
		return m.column(e.Name)
	case *my.ValuesExpr:
		return newColumn("excluded", myColumn(e.Column.Name))
	case *my.ParamMarkerExprBase:
		if index, ok := m.source.marks[e.Offset]; ok {
			return &ParamRef{Index: index}
		}
	case *my.ValueExprBase:
		return myLiteral(e)
	case *my.PositionExpr:
		return &Literal{Kind: Number, Value: strconv.Itoa(e.N)}
	case *my.DefaultExpr:
		return &Literal{Kind: Default}
	case *my.TimeUnitExpr:
		return newString(lower(e.Unit.String()))
	case *my.ParenthesesExpr:
		return m.expr(e.Expr)
	case *my.SetCollationExpr:
		return m.expr(e.Expr)
	case *my.RowExpr:
		return &Row{Items: m.exprs(e.Values)}
	case *my.SubqueryExpr:
		return m.subquery(Scalar, e)
	case *my.ExistsSubqueryExpr:
		return negateIf(e.Not, m.subquery(Exists, e.Sel))
	case *my.CaseExpr:
		whens := each(e.WhenClauses, func(w *my.WhenClause) When { return When{m.expr(w.Expr), m.expr(w.Result)} })
		return &Case{Operand: m.expr(e.Value), Whens: whens, Else: m.expr(e.ElseClause)}
	case *my.FuncCastExpr:
		return &Cast{Expr: m.expr(e.Expr), Type: myType(e.Tp)}
	case *my.FuncCallExpr:
		return &Call{Schema: e.Schema.L, Name: e.FnName.L, Args: m.exprs(e.Args)}
	case *my.AggregateFuncExpr:
		return countRows(&Call{Name: lower(e.F), Args: m.exprs(e.Args), Distinct: e.Distinct, OrderBy: m.orders(e.Order)})
	case *my.WindowFuncExpr:
		over := m.window(e.Spec.Name.L+e.Spec.Ref.L, &e.Spec)
		return countRows(&Call{Name: lower(e.Name), Args: m.exprs(e.Args), Distinct: e.Distinct, Over: over})
	}
	return m.operator(expr)
}

func (m *mysql) operator(expr my.ExprNode) Expr {
	switch e := expr.(type) {
	case *my.UnaryOperationExpr:
		return newOp(myOperator(e.Op), m.expr(e.V))
	case *my.BinaryOperationExpr:
		return newOp(myOperator(e.Op), m.expr(e.L), m.expr(e.R))
	case *my.BetweenExpr:
		return negateIf(e.Not, newOp(OpBetween, m.expr(e.Expr), m.expr(e.Left), m.expr(e.Right)))
	case *my.IsNullExpr:
		return negateIf(e.Not, newOp(OpIs, m.expr(e.Expr), newNull()))
	case *my.IsTruthExpr:
		return negateIf(e.Not, newOp(OpIs, m.expr(e.Expr), newBool(e.True != 0)))
	case *my.PatternRegexpExpr:
		return negateIf(e.Not, newOp("regexp", m.expr(e.Expr), m.expr(e.Pattern)))
	case *my.PatternLikeOrIlikeExpr:
		name, args := OpILike, []Expr{m.expr(e.Expr), m.expr(e.Pattern)}
		if e.IsLike {
			name = OpLike
		}
		if e.EscapeExplicit {
			args = append(args, newString(string(rune(e.Escape))))
		}
		return negateIf(e.Not, newOp(name, args...))
	case *my.PatternInExpr:
		if e.Sel != nil {
			return newIn(e.Not, m.expr(e.Expr), m.subquery(Rows, e.Sel))
		}
		return newIn(e.Not, m.expr(e.Expr), &Array{Items: m.exprs(e.List)})
	case *my.CompareSubqueryExpr:
		return &Quantified{Op: myOperator(e.Op), All: e.All, Left: m.expr(e.L), Right: m.subquery(Rows, e.R)}
	}
	_, what, _ := strings.Cut(fmt.Sprintf("%T", expr), ".")
	below := myCollector{m: m, root: expr, unknown: &Unknown{What: what}}
	expr.Accept(below)
	return below.unknown
}

// myCollector lowers the expressions just below syntax that is not modelled.
type myCollector struct {
	m       *mysql
	root    my.Node
	unknown *Unknown
}

func (c myCollector) Enter(n my.Node) (my.Node, bool) {
	e, ok := n.(my.ExprNode)
	if !ok || n == c.root {
		return n, false
	}
	c.unknown.Args = append(c.unknown.Args, c.m.expr(e))
	return n, true
}

func (myCollector) Leave(n my.Node) (my.Node, bool) { return n, true }

func (m *mysql) subquery(kind SubqueryKind, e my.ExprNode) Expr {
	return &Subquery{Kind: kind, Select: m.query(e)}
}

func (m *mysql) window(base string, spec *my.WindowSpec) *Window {
	w := Window{OrderBy: m.orders(spec.OrderBy), Framed: spec.Frame != nil}
	if spec.PartitionBy != nil {
		w.PartitionBy = each(spec.PartitionBy.Items, m.byItem)
	}
	return m.windows.extend(base, w)
}

// countRows undoes the parser's change of count(*) into count(1).
func countRows(call *Call) Expr {
	if call.Name == "count" && len(call.Args) == 1 && !call.Distinct {
		if one, ok := call.Args[0].(*Literal); ok && one.Value == "1" {
			call.Args[0] = &Star{}
		}
	}
	return call
}

var myOperators = map[opcode.Op]string{opcode.NE: OpNe, opcode.NullEQ: OpIs, opcode.Not2: OpNot}

func myOperator(op opcode.Op) string {
	if name, ok := myOperators[op]; ok {
		return name
	}
	var literal strings.Builder
	op.Format(&literal)
	return lower(strings.TrimSpace(literal.String()))
}

func myLiteral(e *my.ValueExprBase) Expr {
	switch e.Kind() {
	case my.KindNull:
		return newNull()
	case my.KindString, my.KindBytes:
		return newString(e.GetString())
	case my.KindBinaryLiteral:
		return &Literal{Kind: Bytes, Value: hex.EncodeToString(e.GetBytes())}
	}
	if e.GetType().GetFlag()&myconst.IsBooleanFlag != 0 {
		return newBool(e.GetInt64() != 0)
	}
	return &Literal{Kind: Number, Value: fmt.Sprint(e.GetValue())}
}

func myType(t *mytypes.FieldType) string {
	if t == nil {
		return ""
	}
	name := mytypes.TypeToStr(t.GetType(), t.GetCharset())
	if name == "var_string" { // CAST(x AS CHAR)
		return "varchar"
	}
	return name
}
