package seed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// term returns the value that an expression has, or that it follows closely enough to be steered by.
func (s *solver) term(expr syntax.Expr, inside *scope) *class {
	if !s.spend() {
		return &class{}
	}
	switch e := expr.(type) {
	case *syntax.Column:
		return s.column(e, inside)
	case *syntax.ParamRef:
		return s.params[e.Index]
	case *syntax.Literal:
		if e.Kind != syntax.Default {
			return constant(*e)
		}
	case *syntax.Cast:
		value := s.term(e.Expr, inside)
		s.suggest(value, lite.KindOf(e.Type))
		return value
	case *syntax.Call:
		return s.call(e, inside)
	case *syntax.Op:
		return s.operation(e, inside)
	case *syntax.Case:
		return s.choice(e, inside)
	case *syntax.Subquery:
		return s.scalar(e, inside)
	case *syntax.Row:
		// Rows compare by their first items first.
		if len(e.Items) > 0 {
			return s.term(e.Items[0], inside)
		}
	case *syntax.Array:
		if len(e.Items) > 0 {
			return &class{element: s.term(e.Items[0], inside)}
		}
	}
	return &class{computed: true}
}

// transparent lists the functions that leave a seeded value as it is.
var transparent = strings.Fields(`coalesce ifnull nullif lower upper trim btrim ltrim rtrim max min sum avg abs greatest least
	any_value bool_or bool_and json_unquote to_jsonb to_json date datetime`)

func (s *solver) call(c *syntax.Call, inside *scope) *class {
	switch body := lite.Inlined(c, s.schema); {
	case body != nil:
		return s.term(body, inside)
	case lite.IsSession(c):
		return s.session
	case lite.IsNow(c), c.Name == "date_sub", c.Name == "date_add":
		return &class{computed: true, kind: lite.Time}
	case c.Name == "count" || c.Name == "row_number" || c.Name == "rank":
		return number(1)
	case len(c.Args) == 0:
	case c.Name == "make_interval":
		s.suggest(s.term(c.Args[0], inside), lite.Integer)
	case c.Name == "unnest":
		return s.element(s.term(c.Args[0], inside))
	case c.Name == "array_agg":
		return &class{element: s.term(c.Args[0], inside)}
	case len(c.Args) == 2 && (c.Name == "instr" || c.Name == "strpos" || c.Name == "position"):
		// A text is found at its own start.
		if s.unify(s.term(c.Args[0], inside), s.term(c.Args[1], inside)) {
			return number(1)
		}
	case c.Name == "concat":
		return s.variable(c.Args, inside)
	case c.Name == "json_extract" && len(c.Args) == 2:
		return s.operation(op("->>", c.Args...), inside)
	case slices.Contains(transparent, c.Name):
		return s.first(c, inside)
	}
	return &class{computed: true}
}

// first returns the first argument of a call that is not known to be NULL.
func (s *solver) first(c *syntax.Call, inside *scope) (value *class) {
	for _, arg := range c.Args {
		if value = s.term(arg, inside); !value.isNull() {
			break
		}
	}
	if literal := value.root().constant; literal != nil && literal.Value == "now" {
		return &class{computed: true, kind: lite.Time}
	}
	return value
}

func (s *solver) operation(e *syntax.Op, inside *scope) *class {
	if isTest(e) || len(e.Args) != 2 {
		return &class{computed: true}
	}
	switch e.Name {
	case "->", "->>":
		value, path := s.term(e.Args[0], inside), s.term(e.Args[1], inside).root().constant
		if path == nil {
			break
		}
		for key := range strings.SplitSeq(strings.TrimPrefix(path.Value, "$."), ".") {
			if _, err := strconv.Atoi(key); err == nil {
				value = s.element(value)
			} else {
				value = s.member(value, key)
			}
		}
		return value
	case syntax.OpConcat:
		return s.variable(e.Args, inside)
	case "+", "-", "*", "/":
		left, right := s.term(e.Args[0], inside), s.term(e.Args[1], inside)
		s.suggest(right, lite.Integer)
		if s.suggest(left, lite.Integer); left.root().constant == nil {
			return left
		}
	}
	return &class{computed: true}
}

// variable returns the first part of a joined text that is no constant, as in '%' || $1 || '%'.
func (s *solver) variable(parts []syntax.Expr, inside *scope) *class {
	var found *class
	kind := lite.Untyped
	for _, part := range parts {
		value := s.term(part, inside)
		if literal := value.root().constant; literal != nil && strings.HasPrefix(literal.Value, " ") {
			// It is the unit of an interval, as in $1 || ' days'.
			kind = lite.Integer
		} else if literal == nil && found == nil {
			found = value
		}
		if found != nil && value.root().kind >= lite.JSON {
			s.suggest(found, value.root().kind)
		} else if found != nil && found.root().kind >= lite.JSON {
			s.suggest(value, found.root().kind)
		}
	}
	if found == nil {
		return &class{computed: true}
	}
	s.suggest(found, kind)
	return found
}

// choice steers a CASE to an arm, if it can to one that yields a parameter.
func (s *solver) choice(c *syntax.Case, inside *scope) *class {
	for _, needsParam := range []bool{true, false} {
		for _, arm := range varied(s, arms(c)) {
			if arm.Result != nil && hasParam(arm.Result) == needsParam && !s.ghost && s.try(func() bool { return s.want(arm.Condition, true, inside) }) {
				return s.term(arm.Result, inside)
			}
		}
	}
	return &class{computed: true}
}

func hasParam(e syntax.Expr) (has bool) {
	syntax.Walk(e, func(n syntax.Node) bool {
		_, param := n.(*syntax.ParamRef)
		has = has || param
		return !has
	})
	return has
}

func (s *solver) scalar(sub *syntax.Subquery, inside *scope) *class {
	if sub.Kind == syntax.Exists {
		return &class{computed: true}
	}
	if s.absent {
		if targets := sub.Select.Targets; len(targets) == 1 && (syntax.Target{Expr: targets[0].Expr}).OutputName() == "count" {
			return number(0)
		}
		return null()
	}
	outputs := s.query(sub.Select, inside).outputs
	switch {
	case len(outputs) == 0:
		return &class{computed: true}
	case sub.Kind == syntax.ArrayOf:
		return &class{element: outputs[0].value()}
	}
	return outputs[0].value()
}
