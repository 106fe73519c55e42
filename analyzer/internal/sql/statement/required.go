package statement

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Requirement is a flag that must be set, or a word that a column must hold, for a read to find a row.
type Requirement struct {
	Column *syntax.Column
	// Word is empty for a flag.
	Word string
}

// Requirements returns those that hold of all that a read returns, counts or finds to exist.
func (p *Parsed) Requirements() []Requirement {
	if query, ok := p.Body.(*syntax.Select); ok {
		return requiredBy(query)
	}
	return nil
}

func requiredBy(query *syntax.Select) []Requirement {
	found := requiredIn(query.Where)
	for _, source := range query.From {
		found = append(found, requiredOf(source)...)
	}
	if len(query.From) == 0 && len(query.Targets) == 1 {
		found = append(found, requiredIn(query.Targets[0].Expr)...)
	}
	return found
}

func requiredOf(source syntax.Source) []Requirement {
	switch source := source.(type) {
	case *syntax.Derived:
		return requiredBy(source.Select)
	case *syntax.Join:
		if source.Kind == syntax.InnerJoin {
			return append(append(requiredOf(source.Left), requiredOf(source.Right)...), requiredIn(source.On)...)
		}
	}
	return nil
}

func requiredIn(condition syntax.Expr) (found []Requirement) {
	switch c := condition.(type) {
	case *syntax.Column:
		return []Requirement{{Column: c}}
	case *syntax.Subquery:
		if c.Kind == syntax.Exists {
			return requiredBy(c.Select)
		}
	case *syntax.Op:
		switch c.Name {
		case syntax.OpAnd:
			for _, part := range c.Args {
				found = append(found, requiredIn(part)...)
			}
		case syntax.OpEq, syntax.OpIs:
			column, isColumn := c.Args[0].(*syntax.Column)
			switch literal, isLiteral := c.Args[1].(*syntax.Literal); {
			case !isColumn || !isLiteral:
			case literal.Kind == syntax.String:
				return []Requirement{{column, literal.Value}}
			case literal.Value == "true" || literal.Value == "1":
				return []Requirement{{Column: column}}
			}
		}
	}
	return found
}
