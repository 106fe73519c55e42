package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// field is a named value.
type field struct {
	name string
	value
}

// relation is what a table, a query or a join yields.
type relation struct {
	label  string
	fields []field
	// open says that there may be more fields.
	open bool
	// holds is true of each row.
	holds *formula
	// always says that there is at least one row.
	always bool
	// base is set for a table, whose columns can be named even if they are not known.
	base *row
	// drivers are the rows of the FROM list, which decide how many rows there are.
	drivers []*row
	// members are the relations that a join makes visible.
	members []*relation
}

func (r *relation) field(name string) (value, bool) {
	for _, f := range r.fields {
		if f.name == name {
			return f.value, true
		}
	}
	return value{}, false
}

// lookup finds a field, or else takes it for a column that the schema lacks.
func (r *relation) lookup(name string) value {
	if v, ok := r.field(name); ok {
		return v
	}
	if r.base != nil {
		return columnValue(r.base, name)
	}
	for _, member := range r.members {
		if member.open {
			return member.lookup(name)
		}
	}
	if r.open && len(r.drivers) == 1 {
		return columnValue(r.drivers[0], name)
	}
	return value{}
}

// existence names the rows whose being there shows in a count or an EXISTS.
func (r *relation) existence() []Source {
	sources := make([]Source, len(r.drivers))
	for i, d := range r.drivers {
		sources[i] = Source{Ref: d.ref}
	}
	return sources
}

// shown returns what a reader of the relation learns about.
func (r *relation) shown() []Source {
	var sources []Source
	for _, f := range r.fields {
		sources = append(sources, f.sources...)
	}
	if len(sources) == 0 || r.open {
		sources = append(sources, r.existence()...)
	}
	return sources
}

// as returns the relation under another label, with its leading columns renamed.
func (r *relation) as(label string, columns []string) *relation {
	renamed := *r
	renamed.label, renamed.members = label, nil
	if len(columns) > 0 {
		renamed.fields = slices.Clone(r.fields)
		for i := range min(len(columns), len(r.fields)) {
			renamed.fields[i].name = columns[i]
		}
	}
	return &renamed
}

// visible returns the relations that can qualify a column.
func (r *relation) visible() []*relation {
	if r.members != nil {
		return r.members
	}
	return []*relation{r}
}

func tableRelation(r *row, label string) *relation {
	rel := &relation{label: label, open: r.table.Definition == nil, holds: present(r), base: r, drivers: []*row{r}}
	rel.fields = make([]field, len(r.table.Columns))
	for i, column := range r.table.Columns {
		rel.fields[i] = field{column, columnValue(r, column)}
	}
	return rel
}

// scope is the names that one level of a statement can use.
type scope struct {
	outer *scope
	// from is everything in the FROM list, joined.
	from *relation
	// holds is true of the rows that an aggregate sees.
	holds *formula
	cte   *cte
	// arguments is set in the body of a function.
	arguments []field
	// frame is set in that of a routine that is being run, and has its variables.
	frame *frame
}

func (s *scope) with(from *relation) *scope { return &scope{outer: s, from: from} }

func (s *scope) relation(label string) *relation {
	for ; s != nil; s = s.outer {
		if s.from == nil {
			continue
		}
		for _, r := range s.from.visible() {
			if r.label == label {
				return r
			}
		}
	}
	return nil
}

func (s *scope) column(c *syntax.Column) value {
	if c.Table != "" {
		if r := s.relation(c.Table); r != nil {
			return r.lookup(c.Name)
		}
		return s.variable(c)
	}
	if f := s.running(); f != nil && f.fn.Body.VariablesFirst && f.variables[c.Name] != nil {
		return f.lookup("", c.Name)
	}
	for level := s; level != nil; level = level.outer {
		if level.from != nil {
			if v, ok := level.from.field(c.Name); ok {
				return v
			}
		}
	}
	if r := s.relation(c.Name); r != nil {
		return value{sources: r.shown()}
	}
	if s.functionArguments() != nil {
		return s.variable(c)
	}
	return s.guess(c.Name)
}

// variable finds a function's argument. Any other name that is no column may hold anything.
func (s *scope) variable(c *syntax.Column) value {
	name := c.Name
	if f := s.running(); f != nil {
		return f.lookup(c.Table, name)
	}
	if v, ok := (&relation{fields: s.functionArguments()}).field(name); ok {
		return v
	}
	if s.functionArguments() == nil {
		return value{}
	}
	return valueOf(term{kind: unknownTerm, name: name})
}

// guess places a column that no table is known to have.
func (s *scope) guess(name string) value {
	for ; s != nil; s = s.outer {
		if s.from == nil || len(s.from.drivers) == 0 {
			continue
		}
		candidates := s.from.visible()
		if s.from.open {
			candidates = slices.DeleteFunc(slices.Clone(candidates), func(r *relation) bool { return !r.open })
		}
		if len(candidates) == 1 {
			return candidates[0].lookup(name)
		}
		lost := value{sources: s.from.existence()}
		if ownership.OwnerLikeName(name) {
			lost.alts = []alt{{term: term{kind: unknownTerm, name: name}}}
		}
		return lost
	}
	return value{}
}

func (s *scope) functionArguments() []field {
	for ; s != nil; s = s.outer {
		if s.arguments != nil {
			return s.arguments
		}
	}
	return nil
}

func (s *scope) running() *frame {
	for ; s != nil; s = s.outer {
		if s.frame != nil {
			return s.frame
		}
	}
	return nil
}
