package seed

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// want tries to make a condition true or false. It reports false if it knows that it has failed.
func (s *solver) want(condition syntax.Expr, truth bool, inside *scope) bool {
	if !s.spend() {
		return false
	}
	switch e := condition.(type) {
	case *syntax.Op:
		return s.wantOp(e, truth, inside)
	case *syntax.Quantified:
		return s.wantAmong(e, truth, inside)
	case *syntax.Case:
		for _, arm := range varied(s, arms(e)) {
			if arm.Result != nil && s.try(func() bool { return s.want(arm.Condition, true, inside) && s.want(arm.Result, truth, inside) }) {
				return true
			}
		}
		return false
	case *syntax.Subquery:
		if e.Kind == syntax.Exists {
			return !truth || !s.query(e.Select, inside).failed
		}
		if found := s.query(e.Select, inside); len(found.outputs) > 0 {
			return s.steer(found.outputs[0], truth) && !found.failed
		}
	case *syntax.Column:
		if r := s.resolve(e, inside); r != nil && r.row == nil {
			return s.steer(r.output(e.Name), truth)
		}
	case *syntax.Call:
		if body := lite.Inlined(e, s.schema); body != nil {
			return s.want(body, truth, inside)
		}
		if e.Name == "coalesce" && len(e.Args) > 0 {
			return s.want(e.Args[0], truth, inside)
		}
	}
	return s.unify(s.term(condition, inside), boolean(truth))
}

func (s *solver) steer(o output, truth bool) bool {
	if o.want != nil {
		return o.want(truth)
	}
	return s.unify(o.value(), boolean(truth))
}

// arms returns the arms of a CASE, its ELSE included, each with the whole condition for taking it.
func arms(c *syntax.Case) (all []syntax.When) {
	const maxArms = 32
	var earlier []syntax.Expr
	for _, when := range c.Whens[:min(len(c.Whens), maxArms)] {
		test := when.Condition
		if c.Operand != nil {
			test = op(syntax.OpEq, c.Operand, test)
		}
		all = append(all, syntax.When{Condition: op(syntax.OpAnd, append(slices.Clone(earlier), test)...), Result: when.Result})
		earlier = append(earlier, op(syntax.OpNot, test))
	}
	return append(all, syntax.When{Condition: op(syntax.OpAnd, earlier...), Result: c.Else})
}

func op(name string, args ...syntax.Expr) *syntax.Op { return &syntax.Op{Name: name, Args: args} }

func (s *solver) wantOp(e *syntax.Op, truth bool, inside *scope) bool {
	switch args := e.Args; {
	case e.Name == syntax.OpNot:
		return s.want(args[0], !truth, inside)
	case e.Name == syntax.OpAnd && truth, e.Name == syntax.OpOr && !truth:
		return s.wantAll(args, truth, inside)
	case e.Name == syntax.OpAnd, e.Name == syntax.OpOr:
		return s.wantAny(args, truth, inside)
	case e.Name == syntax.OpBetween:
		return s.want(op(syntax.OpAnd, op(">=", args[0], args[1]), op("<=", args[0], args[2])), truth, inside)
	case len(args) < 2:
		return true
	}
	if isTest(e.Args[0]) && isTest(e.Args[1]) && (e.Name == syntax.OpEq || e.Name == syntax.OpIs || e.Name == syntax.OpNe) {
		alike := truth != (e.Name == syntax.OpNe)
		return slices.ContainsFunc([]bool{true, false}, func(left bool) bool {
			return s.try(func() bool { return s.want(e.Args[0], left, inside) && s.want(e.Args[1], left == alike, inside) })
		})
	}
	compare := func() bool { return s.compare(e.Name, s.term(e.Args[0], inside), s.term(e.Args[1], inside), truth) }
	return s.wantWidth(e, truth, inside) || s.try(compare) || s.try(func() bool { return with(&s.absent, true, compare) })
}

// isTest reports whether an expression is a condition by its form.
func isTest(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Op:
		return slices.Contains([]string{syntax.OpAnd, syntax.OpOr, syntax.OpNot, syntax.OpIs, syntax.OpEq, syntax.OpNe}, e.Name)
	case *syntax.Literal:
		return e.Kind == syntax.Bool
	case *syntax.Quantified:
		return true
	case *syntax.Subquery:
		return e.Kind == syntax.Exists
	}
	return false
}

// wantAll leaves the conditions that have alternatives for last, when the rest have narrowed them.
func (s *solver) wantAll(conditions []syntax.Expr, truth bool, inside *scope) bool {
	met := true
	for _, late := range []bool{false, true} {
		for _, e := range conditions {
			if hasAlternatives(e) == late {
				met = s.want(e, truth, inside) && met
			}
		}
	}
	return met
}

func hasAlternatives(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Op:
		return e.Name == syntax.OpOr
	case *syntax.Quantified, *syntax.Case:
		return true
	}
	return false
}

// wantAny meets as many arms as it can, since it cannot tell which of them lets a stranger in.
func (s *solver) wantAny(conditions []syntax.Expr, truth bool, inside *scope) (met bool) {
	if !s.oneArm {
		conditions = varied(s, conditions)
	}
	for _, e := range conditions {
		if met && (s.oneArm || s.sometimes()) {
			break
		}
		met = s.try(func() bool { return s.want(e, truth, inside) }) || met
	}
	return met
}

// wantWidth meets a lower bound on the length of a text.
func (s *solver) wantWidth(e *syntax.Op, truth bool, inside *scope) bool {
	call, ok := e.Args[0].(*syntax.Call)
	if !ok || !truth || !strings.HasSuffix(call.Name, "length") || len(call.Args) != 1 || !strings.ContainsAny(e.Name, "=>") || e.Name[0] == '<' {
		return false
	}
	const short, long = 4, 1024
	n, _ := s.term(e.Args[1], inside).number()
	if e.Name == ">" {
		n++
	}
	return (n > short || e.Name == syntax.OpEq) && n >= 1 && n <= long && s.learn(s.term(call.Args[0], inside), func(c *class) { c.width = int(n) })
}

func (s *solver) compare(operator string, a, b *class, truth bool) bool {
	if operator == syntax.OpIs {
		switch {
		case truth:
			return s.unify(a, b)
		case b.isNull():
			return s.present(a)
		}
		return s.separate(a, b)
	}
	if !s.present(a, b) {
		return false
	}
	switch operator {
	case syntax.OpEq, "==", syntax.OpLike, syntax.OpILike, "glob", "~~", "~~*", "@>", "<@", "&&", syntax.OpNe, "!=":
		if operator == "&&" {
			a, b = s.element(a), s.element(b)
		}
		if truth == (operator == syntax.OpNe || operator == "!=") {
			return s.separate(a, b)
		}
		return s.unify(a, s.unpatterned(operator, b))
	case "<", "<=", ">", ">=":
		if truth != (operator[0] == '<') {
			a, b = b, a
		}
		if truth == (len(operator) == 1) {
			return s.order(a, b, 1)
		}
		return s.order(a, b, 0)
	case "?":
		if key := b.root().constant; key != nil && truth {
			s.member(a, key.Value)
		}
	}
	return true
}

// unpatterned returns a text that matches a constant pattern.
func (s *solver) unpatterned(operator string, c *class) *class {
	if pattern := c.root().constant; pattern != nil && (strings.Contains(operator, "like") || operator == "glob") {
		return constant(syntax.Literal{Kind: syntax.String, Value: strings.NewReplacer("%", "", "*", "", `\`, "").Replace(pattern.Value)})
	}
	return c
}

func (s *solver) wantAmong(q *syntax.Quantified, truth bool, inside *scope) bool {
	// ANY needs one item to be true and ALL one to be false. Otherwise every item counts.
	one := truth != q.All
	right := q.Right
	for cast, ok := right.(*syntax.Cast); ok; cast, ok = right.(*syntax.Cast) {
		right = cast.Expr
	}
	var tests []syntax.Expr
	switch right := right.(type) {
	case *syntax.Subquery:
		return !one || s.wantFound(q, right, truth, inside)
	case *syntax.Array:
		for _, item := range right.Items {
			tests = append(tests, op(q.Op, q.Left, item))
		}
	case *syntax.Literal:
		for _, item := range lite.Items(right.Value) {
			tests = append(tests, op(q.Op, q.Left, &syntax.Literal{Kind: syntax.String, Value: item}))
		}
	default:
		list := s.term(right, inside)
		return s.present(list) && s.compare(q.Op, s.term(q.Left, inside), s.element(list), truth)
	}
	if one {
		return s.wantAny(tests, truth, inside)
	}
	return s.wantAll(tests, truth, inside)
}

// wantFound gives a subquery a row that compares with the left side as wanted.
func (s *solver) wantFound(q *syntax.Quantified, sub *syntax.Subquery, truth bool, inside *scope) bool {
	left := []syntax.Expr{q.Left}
	if row, ok := q.Left.(*syntax.Row); ok {
		left = row.Items
	}
	found := s.query(sub.Select, inside)
	met := !found.failed
	for i, o := range found.outputs[:min(len(left), len(found.outputs))] {
		met = s.compare(q.Op, s.term(left[i], inside), o.value(), truth) && met
	}
	return met
}
