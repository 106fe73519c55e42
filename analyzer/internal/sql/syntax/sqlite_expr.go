package syntax

import (
	"strings"

	lite "github.com/sqlc-dev/meyer/ast"
)

func (l *sqlite) exprs(list []lite.Expr) []Expr { return each(list, l.expr) }

func (l *sqlite) expr(expr lite.Expr) Expr {
	switch e := expr.(type) {
	case nil:
		return nil
	case *lite.Ident:
		if name := liteWord(e); e.Quote == lite.QuoteNone && (name == "true" || name == "false") {
			return newBool(name == "true")
		}
		return newColumn(liteWord(e))
	case *lite.QualifiedRef:
		return newColumn(each(e.Parts, liteWord)...)
	case *lite.Star:
		return &Star{Table: liteWord(e.Table)}
	case *lite.Literal:
		return liteLiteral(e)
	case *lite.BindParam:
		if e.Kind == lite.ParamNumber && 0 < e.Number && e.Number <= len(l.source.params) {
			return &ParamRef{Index: e.Number - 1}
		}
	case *lite.ParenExpr:
		return l.expr(e.X)
	case *lite.CollateExpr:
		return l.expr(e.X)
	case *lite.UnaryExpr:
		return newOp(lower(e.Op.String()), l.expr(e.X))
	case *lite.BinaryExpr:
		return newOp(lower(e.Op.String()), l.expr(e.X), l.expr(e.Y))
	case *lite.LikeExpr:
		args := []Expr{l.expr(e.X), l.expr(e.Y)}
		if e.Escape != nil {
			args = append(args, l.expr(e.Escape))
		}
		return negateIf(e.Not, newOp(liteWord(e.Op), args...))
	case *lite.IsExpr:
		return negateIf(e.Not != e.Distinct, newOp(OpIs, l.expr(e.X), l.expr(e.Y)))
	case *lite.NullCheckExpr:
		return negateIf(e.Test != lite.TestIsNull, newOp(OpIs, l.expr(e.X), newNull()))
	case *lite.BetweenExpr:
		return negateIf(e.Not, newOp(OpBetween, l.expr(e.X), l.expr(e.Lo), l.expr(e.Hi)))
	case *lite.InExpr:
		return newIn(e.Not, l.expr(e.X), l.candidates(e))
	case *lite.CaseExpr:
		whens := each(e.Whens, func(w *lite.CaseWhen) When { return When{l.expr(w.When), l.expr(w.Then)} })
		return &Case{Operand: l.expr(e.Operand), Whens: whens, Else: l.expr(e.Else)}
	case *lite.CastExpr:
		return &Cast{Expr: l.expr(e.X), Type: liteType(e.Type)}
	case *lite.FuncCall:
		return l.call(e)
	case *lite.ExistsExpr:
		return &Subquery{Kind: Exists, Select: l.query(e.Select)}
	case *lite.SubqueryExpr:
		return &Subquery{Kind: Scalar, Select: l.query(e.Select)}
	case *lite.VectorExpr:
		return &Row{Items: l.exprs(e.List)}
	}
	return &Unknown{What: "RAISE or a stray parameter"}
}

// candidates is the right side of IN.
func (l *sqlite) candidates(e *lite.InExpr) Expr {
	switch {
	case e.Select != nil:
		return &Subquery{Kind: Rows, Select: l.query(e.Select)}
	case e.Table != nil:
		return &Subquery{Kind: Rows, Select: selectAll(l.item(&lite.TableRef{Name: e.Table, Args: e.Args, HasArgs: e.HasArgs}))}
	}
	return &Array{Items: l.exprs(e.List)}
}

func (l *sqlite) call(f *lite.FuncCall) Expr {
	call := &Call{
		Name: liteWord(f.Name), Args: l.exprs(f.Args), Distinct: f.Distinct,
		OrderBy: each(f.OrderBy, l.order), Filter: l.expr(f.Filter),
	}
	if f.Star {
		call.Args = []Expr{&Star{}}
	}
	if f.Over != nil {
		call.Over = l.window(f.Over)
	}
	return call
}

func (l *sqlite) window(def *lite.WindowDef) *Window {
	return l.windows.extend(liteWord(def.Base), Window{
		PartitionBy: l.exprs(def.Partition), OrderBy: each(def.OrderBy, l.order), Framed: def.Frame != lite.FrameNone,
	})
}

func liteLiteral(e *lite.Literal) Expr {
	switch e.Kind {
	case lite.LitNull:
		return newNull()
	case lite.LitInteger, lite.LitFloat:
		return &Literal{Kind: Number, Value: e.Raw}
	case lite.LitString:
		return newString(e.Value)
	case lite.LitBlob:
		return &Literal{Kind: Bytes, Value: strings.Trim(lower(e.Raw), "x'")}
	}
	return &Call{Name: lower(e.Raw)}
}

func liteType(t *lite.TypeName) string {
	if t == nil {
		return ""
	}
	return lower(t.Name)
}
