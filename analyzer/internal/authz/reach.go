package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Reach is one reference of one form of a statement.
type Reach struct {
	Execution *statement.Execution
	Variant   *statement.Variant
	Ref       *confine.Ref
}

// HasOr reports whether the reference is limited in more than one way, of which any will do.
func (r Reach) HasOr() bool {
	for part := range Parts(r.Ref.Limit) {
		if part.Op == confine.Any {
			return true
		}
	}
	return false
}

// Reaches iterates over each reference of each form of a statement.
func Reaches(e *statement.Execution) func(yield func(Reach) bool) {
	return func(yield func(Reach) bool) {
		for _, v := range e.Variants {
			for _, ref := range v.Verdict().Refs {
				if !yield(Reach{Execution: e, Variant: v, Ref: ref}) {
					return
				}
			}
		}
	}
}

// Pins iterates over the pins of a limit.
func Pins(limit *confine.Limit) func(yield func(*confine.Pin) bool) {
	return func(yield func(*confine.Pin) bool) {
		for part := range Parts(limit) {
			if part.Op == confine.Pinned && !yield(part.Pin) {
				return
			}
		}
	}
}

// Parts iterates over a limit and those inside it, each once.
func Parts(limit *confine.Limit) func(yield func(*confine.Limit) bool) {
	return func(yield func(*confine.Limit) bool) {
		if limit == nil {
			return
		}
		queue := []*confine.Limit{limit}
		for i := 0; i < len(queue) && yield(queue[i]); i++ {
			for _, part := range queue[i].Parts {
				if !slices.Contains(queue, part) {
					queue = append(queue, part)
				}
			}
		}
	}
}
