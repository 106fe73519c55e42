package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// maxSteps caps how far a recursive CTE is unrolled.
const maxSteps = 3

// cte is a named query. It is read anew for each use, since each use picks its own rows.
type cte struct {
	*syntax.CTE
	scope *scope
	// depth counts the uses that are being read, and steps how many may be inside one another.
	depth, steps int
	recursive    bool
	used         bool
}

// with declares the CTEs. One that writes runs whether or not it is used.
func (j *judge) with(with *syntax.With, sc *scope) *scope {
	if with == nil {
		return sc
	}
	declared := make([]*cte, len(with.CTEs))
	for i := range with.CTEs {
		declared[i] = &cte{CTE: &with.CTEs[i], scope: sc, steps: 1}
		sc = &scope{outer: sc, cte: declared[i]}
	}
	for _, c := range declared {
		if with.Recursive {
			c.scope = sc
		}
	}
	for _, c := range declared {
		if c.writes() {
			c.depth++
			j.body(c.Body, c.scope)
			c.depth--
		}
	}
	return sc
}

func (c *cte) writes() bool {
	_, reads := c.Body.(*syntax.Select)
	return !reads
}

func (s *scope) findCTE(t *syntax.Table) *cte {
	for ; s != nil && t.Schema == ""; s = s.outer {
		if s.cte != nil && s.cte.Name == t.Name {
			return s.cte
		}
	}
	return nil
}

// instance reads one use of a CTE.
//
// What the user asks of the result says nothing of the steps of a recursion, nor of the rows that a
// write has changed, so both yield shadows.
func (j *judge) instance(c *cte) *relation {
	if c.depth > c.steps {
		return &relation{holds: never}
	}
	if c.used && len(j.rows) > maxRows {
		return unexpanded()
	}
	j.countExpansion()
	c.depth++
	defer func() { c.depth-- }()
	if !c.used {
		c.used = true
		j.planSteps(c)
	}
	if !c.writes() && c.depth == 1 && !j.shadow {
		if result := j.body(c.Body, c.scope); !c.recursive {
			return result.as(c.Name, c.Columns)
		}
	}
	defer j.shadowed()()
	return j.body(c.Body, c.scope).as(c.Name, c.Columns)
}

// planSteps decides how far to unroll a recursion. If a step yields the same kinds of key as the first
// rows, every step is like the first. Each column that changes its kind takes one more to show.
func (j *judge) planSteps(c *cte) {
	syntax.Walk(c.Body, func(n syntax.Node) bool {
		t, ok := n.(*syntax.Table)
		c.recursive = c.recursive || ok && c.scope.findCTE(t) == c
		return !c.recursive
	})
	if !c.recursive {
		return
	}
	defer j.shadowed()()
	for _, f := range j.body(c.Body, c.scope).fields {
		bears := slices.ContainsFunc(f.alts, func(a alt) bool { return a.kind == paramTerm || a.role() != ownership.None })
		if bears && slices.ContainsFunc(f.alts, func(a alt) bool { return a.role() == ownership.None || !alike(a.term, f.alts[0].term) }) {
			c.steps = min(c.steps+1, maxSteps)
		}
	}
}

func unexpanded() *relation { return &relation{open: true, holds: unreadable} }

// enter notes that a definition is being expanded. It refuses one that already is, or one too many.
func (j *judge) enter(key string) (leave func(), ok bool) {
	if j.active[key] || len(j.rows) > maxRows {
		return nil, false
	}
	j.active[key] = true
	j.countExpansion()
	return func() { delete(j.active, key) }, true
}

// countExpansion makes a definition count against the cap even if it names no table.
func (j *judge) countExpansion() { j.rows = append(j.rows, &row{}) }

func (j *judge) view(v *catalog.View) *relation {
	leave, ok := j.enter("view " + v.Key)
	if !ok {
		return unexpanded()
	}
	defer leave()
	if v.Select == nil {
		return unexpanded()
	}
	m := j.mode
	m.inView, m.viewRole = !v.SecurityInvoker, viewOwner(v)
	defer j.switchTo(m)()
	return j.query(v.Select, nil).as(v.Name, v.Columns)
}

// viewOwner returns the role whose policies may apply to a view's rows. A materialized view's are those of
// whoever last refreshed it.
func viewOwner(v *catalog.View) string {
	if v.Materialized {
		return ""
	}
	return v.Owner
}

// inline reads the body of a function that is one query, or returns nil.
func (j *judge) inline(fn *catalog.Function, arguments []value) *relation {
	def, query := &fn.Definition, fn.Body.Query()
	if query == nil {
		return nil
	}
	leave, ok := j.enter("function " + fn.Key)
	if !ok {
		return nil
	}
	defer leave()
	m := j.calling(fn)
	m.shadow = true
	defer j.switchTo(m)()
	result := j.body(query.Body, functionScope(def, query, arguments))
	for i := range result.fields {
		result.fields[i].sources, result.fields[i].plain = sourcesOf(arguments), false
	}
	return result
}

// calling returns the mode in the body of a function.
func (j *judge) calling(fn *catalog.Function) mode {
	m := mode{shadow: j.shadow, definer: j.definer, definerRole: j.definerRole, inDatabase: j.inDatabase}
	if fn.Definition.SecurityDefiner {
		m.definer, m.definerRole = true, fn.Owner
	}
	return m
}

// functionScope lists first what each placeholder of the statement means, and then each name.
func functionScope(def *syntax.CreateFunction, stmt *syntax.Statement, arguments []value) *scope {
	inputs := def.Inputs()
	arguments = append(slices.Clip(arguments), make([]value, max(0, len(inputs)-len(arguments)))...)
	sc := &scope{arguments: []field{}}
	for _, p := range stmt.Params {
		f := field{}
		if p.Position > 0 && p.Position <= len(arguments) {
			f.value = arguments[p.Position-1]
		}
		sc.arguments = append(sc.arguments, f)
	}
	for i, arg := range inputs {
		sc.arguments = append(sc.arguments, field{arg.Name, arguments[i]})
	}
	return sc
}
