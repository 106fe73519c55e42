package seed

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/prove/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// want tries to make a condition true or false. It reports false if it knows that it has failed.
func (s *solver) want(condition sqltree.Expr, truth bool, inside *scope) bool {
	if !s.spend() {
		return false
	}
	switch e := condition.(type) {
	case *sqltree.Op:
		return s.wantOp(e, truth, inside)
	case *sqltree.Quantified:
		return s.wantAmong(e, truth, inside)
	case *sqltree.Case:
		for _, arm := range varied(s, arms(e)) {
			if arm.Result != nil && s.try(func() bool { return s.want(arm.Condition, true, inside) && s.want(arm.Result, truth, inside) }) {
				return true
			}
		}
		return false
	case *sqltree.Subquery:
		if e.Kind == sqltree.Exists {
			return !truth || !s.query(e.Select, inside).failed
		}
		if found := s.query(e.Select, inside); len(found.outputs) > 0 {
			return s.steer(found.outputs[0], truth) && !found.failed
		}
	case *sqltree.Column:
		if r := s.resolve(e, inside); r != nil && r.row == nil {
			return s.steer(r.output(e.Name), truth)
		}
	case *sqltree.Call:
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
func arms(c *sqltree.Case) (all []sqltree.When) {
	const maxArms = 32
	var earlier []sqltree.Expr
	for _, when := range c.Whens[:min(len(c.Whens), maxArms)] {
		test := when.Condition
		if c.Operand != nil {
			test = op(sqltree.OpEq, c.Operand, test)
		}
		all = append(all, sqltree.When{Condition: op(sqltree.OpAnd, append(slices.Clone(earlier), test)...), Result: when.Result})
		earlier = append(earlier, op(sqltree.OpNot, test))
	}
	return append(all, sqltree.When{Condition: op(sqltree.OpAnd, earlier...), Result: c.Else})
}

func op(name string, args ...sqltree.Expr) *sqltree.Op { return &sqltree.Op{Name: name, Args: args} }

func (s *solver) wantOp(e *sqltree.Op, truth bool, inside *scope) bool {
	switch args := e.Args; {
	case e.Name == sqltree.OpNot:
		return s.want(args[0], !truth, inside)
	case e.Name == sqltree.OpAnd && truth, e.Name == sqltree.OpOr && !truth:
		return s.wantAll(args, truth, inside)
	case e.Name == sqltree.OpAnd, e.Name == sqltree.OpOr:
		return s.wantAny(args, truth, inside)
	case e.Name == sqltree.OpBetween:
		return s.want(op(sqltree.OpAnd, op(">=", args[0], args[1]), op("<=", args[0], args[2])), truth, inside)
	case len(args) < 2:
		return true
	}
	if isTest(e.Args[0]) && isTest(e.Args[1]) && (e.Name == sqltree.OpEq || e.Name == sqltree.OpIs || e.Name == sqltree.OpNe) {
		alike := truth != (e.Name == sqltree.OpNe)
		return slices.ContainsFunc([]bool{true, false}, func(left bool) bool {
			return s.try(func() bool { return s.want(e.Args[0], left, inside) && s.want(e.Args[1], left == alike, inside) })
		})
	}
	compare := func() bool { return s.compare(e.Name, s.term(e.Args[0], inside), s.term(e.Args[1], inside), truth) }
	return s.wantWidth(e, truth, inside) || s.try(compare) || s.try(func() bool { return with(&s.absent, true, compare) })
}

// isTest reports whether an expression is a condition by its form.
func isTest(e sqltree.Expr) bool {
	switch e := e.(type) {
	case *sqltree.Op:
		return slices.Contains([]string{sqltree.OpAnd, sqltree.OpOr, sqltree.OpNot, sqltree.OpIs, sqltree.OpEq, sqltree.OpNe}, e.Name)
	case *sqltree.Literal:
		return e.Kind == sqltree.Bool
	case *sqltree.Quantified:
		return true
	case *sqltree.Subquery:
		return e.Kind == sqltree.Exists
	}
	return false
}

// wantAll leaves the conditions that have alternatives for last, when the rest have narrowed them.
func (s *solver) wantAll(conditions []sqltree.Expr, truth bool, inside *scope) bool {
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

func hasAlternatives(e sqltree.Expr) bool {
	switch e := e.(type) {
	case *sqltree.Op:
		return e.Name == sqltree.OpOr
	case *sqltree.Quantified, *sqltree.Case:
		return true
	}
	return false
}

// wantAny meets as many arms as it can, since it cannot tell which of them lets a stranger in.
func (s *solver) wantAny(conditions []sqltree.Expr, truth bool, inside *scope) (met bool) {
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
func (s *solver) wantWidth(e *sqltree.Op, truth bool, inside *scope) bool {
	call, ok := e.Args[0].(*sqltree.Call)
	if !ok || !truth || !strings.HasSuffix(call.Name, "length") || len(call.Args) != 1 || !strings.ContainsAny(e.Name, "=>") || e.Name[0] == '<' {
		return false
	}
	const short, long = 4, 1024
	n, _ := s.term(e.Args[1], inside).number()
	if e.Name == ">" {
		n++
	}
	return (n > short || e.Name == sqltree.OpEq) && n >= 1 && n <= long && s.learn(s.term(call.Args[0], inside), func(c *class) { c.width = int(n) })
}

func (s *solver) compare(operator string, a, b *class, truth bool) bool {
	if operator == sqltree.OpIs {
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
	case sqltree.OpEq, "==", sqltree.OpLike, sqltree.OpILike, "glob", "~~", "~~*", "@>", "<@", "&&", sqltree.OpNe, "!=":
		if operator == "&&" {
			a, b = s.element(a), s.element(b)
		}
		if truth == (operator == sqltree.OpNe || operator == "!=") {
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
		return constant(sqltree.Literal{Kind: sqltree.String, Value: strings.NewReplacer("%", "", "*", "", `\`, "").Replace(pattern.Value)})
	}
	return c
}

func (s *solver) wantAmong(q *sqltree.Quantified, truth bool, inside *scope) bool {
	// ANY needs one item to be true and ALL one to be false. Otherwise every item counts.
	one := truth != q.All
	right := q.Right
	for cast, ok := right.(*sqltree.Cast); ok; cast, ok = right.(*sqltree.Cast) {
		right = cast.Expr
	}
	var tests []sqltree.Expr
	switch right := right.(type) {
	case *sqltree.Subquery:
		return !one || s.wantFound(q, right, truth, inside)
	case *sqltree.Array:
		for _, item := range right.Items {
			tests = append(tests, op(q.Op, q.Left, item))
		}
	case *sqltree.Literal:
		for _, item := range lite.Items(right.Value) {
			tests = append(tests, op(q.Op, q.Left, &sqltree.Literal{Kind: sqltree.String, Value: item}))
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
func (s *solver) wantFound(q *sqltree.Quantified, sub *sqltree.Subquery, truth bool, inside *scope) bool {
	left := []sqltree.Expr{q.Left}
	if row, ok := q.Left.(*sqltree.Row); ok {
		left = row.Items
	}
	found := s.query(sub.Select, inside)
	met := !found.failed
	for i, o := range found.outputs[:min(len(left), len(found.outputs))] {
		met = s.compare(q.Op, s.term(left[i], inside), o.value(), truth) && met
	}
	return met
}
