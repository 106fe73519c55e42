package seed

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// class is a set of cells, parameters and constants that must be equal, and what is known of their value.
type class struct {
	parent *class

	// name is the column that the value is called after, and hint the parameter.
	name, hint string
	kind       lite.Kind
	enum       []string
	constant   *syntax.Literal
	nonNull    bool
	nonZero    bool
	// tenancy marks the value of a primary owner column, and apart any that differs between the tenants.
	tenancy, apart bool
	// tested says that the statement or a key relates the value to another, and param that it is bound.
	tested, param bool
	// computed marks a value that the solver cannot choose.
	computed bool
	avoid    []*class
	// low and high bound a number. Other values are put in order by rank.
	low, high *float64
	rank      int
	// width is the least length of a text.
	width int
	// element is the one item of a list, and members are those of a JSON object.
	element *class
	members []member
}

type member struct {
	key   string
	value *class
}

func (c *class) root() *class {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

func constant(l syntax.Literal) *class {
	if l.Kind == syntax.Bool {
		return boolean(l.Value == "true")
	}
	return &class{constant: &l}
}

func number(n int) *class {
	return &class{constant: &syntax.Literal{Kind: syntax.Number, Value: strconv.Itoa(n)}}
}

func boolean(b bool) *class {
	c := number(0)
	if b {
		c = number(1)
	}
	c.kind = lite.Bool
	return c
}

func null() *class { return constant(syntax.Literal{Kind: syntax.Null}) }

func (c *class) isNull() bool {
	c = c.root()
	return c.constant != nil && c.constant.Kind == syntax.Null
}

func (c *class) number() (float64, bool) {
	if c = c.root(); c.constant == nil || c.constant.Kind != syntax.Number {
		return 0, false
	}
	n, err := strconv.ParseFloat(c.constant.Value, 64)
	return n, err == nil
}

// same reports whether two values are known to be equal.
func same(a, b *class) bool {
	a, b = a.root(), b.root()
	return a == b || a.constant != nil && b.constant != nil && a.constant.Value == b.constant.Value && a.isNull() == b.isNull()
}

// learn adds to what is known of a value, and reports whether that is still consistent.
func (s *solver) learn(c *class, change func(*class)) bool {
	c = c.root()
	changed := *c
	change(&changed)
	if !changed.consistent() {
		return false
	}
	set(s, c, changed)
	return true
}

func (c *class) consistent() bool {
	if c.constant == nil {
		return c.low == nil || c.high == nil || *c.low <= *c.high
	}
	value := c.constant.Value
	if c.isNull() {
		return !c.nonNull && !c.nonZero
	}
	if n, ok := c.number(); ok && (c.low != nil && n < *c.low || c.high != nil && n > *c.high) {
		return false
	}
	return !c.tenancy && (!c.nonZero || value != "" && value != "0") && (c.enum == nil || slices.Contains(c.enum, value)) &&
		!slices.ContainsFunc(c.avoid, func(other *class) bool { return same(c, other) })
}

// unify makes two values equal, or changes nothing and reports false.
func (s *solver) unify(a, b *class) bool {
	a, b = a.root(), b.root()
	if a == b {
		return true
	}
	if a.constant != nil && b.constant != nil && !same(a, b) || slices.ContainsFunc(a.avoid, func(c *class) bool { return c.root() == b }) {
		return false
	}
	return s.try(func() bool {
		if !s.learn(a, func(c *class) { c.absorb(b) }) {
			return false
		}
		set(s, &b.parent, a)
		for _, m := range b.members {
			s.unify(s.member(a, m.key), m.value)
		}
		return b.element == nil || s.unify(s.element(a), b.element)
	})
}

func (c *class) absorb(b *class) {
	if c.name == "" || b.tenancy && !c.tenancy {
		c.name = b.name
	}
	c.hint, c.constant, c.rank = cmp.Or(c.hint, b.hint), cmp.Or(c.constant, b.constant), cmp.Or(c.rank, b.rank)
	c.kind, c.width = max(c.kind, b.kind), max(c.width, b.width)
	c.nonNull, c.nonZero, c.tenancy = c.nonNull || b.nonNull, c.nonZero || b.nonZero, c.tenancy || b.tenancy
	c.apart, c.param, c.tested = c.apart || b.apart, c.param || b.param, true
	c.computed = c.computed && b.computed
	c.avoid = slices.Concat(c.avoid, b.avoid)
	if c.enum == nil {
		c.enum = b.enum
	}
	if b.low != nil {
		c.atLeast(*b.low)
	}
	if b.high != nil {
		c.atMost(*b.high)
	}
}

func (c *class) atLeast(n float64) {
	if c.low == nil || n > *c.low {
		c.low = &n
	}
}

func (c *class) atMost(n float64) {
	if c.high == nil || n < *c.high {
		c.high = &n
	}
}

// separate makes two values differ.
func (s *solver) separate(a, b *class) bool {
	kind := max(a.root().kind, b.root().kind)
	s.steps += len(a.root().avoid) + len(b.root().avoid)
	return !same(a, b) &&
		s.learn(a, func(c *class) { c.avoid, c.kind, c.tested = append(slices.Clip(c.avoid), b), kind, true }) &&
		s.learn(b, func(c *class) { c.avoid, c.kind, c.tested = append(slices.Clip(c.avoid), a), kind, true })
}

func (s *solver) present(values ...*class) bool {
	return !slices.ContainsFunc(values, func(v *class) bool { return !s.learn(v, func(c *class) { c.nonNull = true }) })
}

// suggest gives a kind to a value that has none.
func (s *solver) suggest(c *class, kind lite.Kind) {
	s.learn(c, func(c *class) { c.kind = cmp.Or(c.kind, kind) })
}

// farRank is the rank of a value that must exceed one which is computed, such as the present time.
const farRank = 9

// order makes a less than b, or no more than b if gap is 0.
func (s *solver) order(a, b *class, gap float64) bool {
	a, b = a.root(), b.root()
	if a == b {
		return gap == 0
	}
	if n, ok := a.number(); ok {
		return s.learn(b, func(c *class) { c.atLeast(n + gap) })
	}
	if n, ok := b.number(); ok {
		return s.learn(a, func(c *class) { c.atMost(n - gap) })
	}
	s.suggest(a, b.kind)
	s.suggest(b, a.kind)
	if a.rank == 0 && !a.computed {
		s.learn(a, func(c *class) { c.rank = min(b.rank, 0) - 1 })
	}
	if b.rank == 0 && !b.computed {
		rank := max(a.rank, 0) + 1
		if a.computed {
			rank = farRank
		}
		s.learn(b, func(c *class) { c.rank = rank })
	}
	return a.rank <= b.rank
}

// element returns the one item of a list.
func (s *solver) element(list *class) *class {
	if list.root().element == nil {
		s.learn(list, func(c *class) { c.element = &class{hint: cmp.Or(c.name, c.hint)} })
	}
	return cmp.Or(list.root().element, &class{})
}

// member returns what a JSON object holds under a key.
func (s *solver) member(object *class, key string) *class {
	for _, m := range object.root().members {
		if m.key == key {
			return m.value
		}
	}
	value := &class{hint: key}
	s.learn(object, func(c *class) { c.members = append(slices.Clip(c.members), member{key, value}) })
	return value
}
