package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Purpose is what a value or row is wanted for.
type Purpose bool

// The purposes. A public row may be read by anyone, but not written.
const (
	ToRead  Purpose = false
	ToWrite Purpose = true
)

// proofSteps bounds a proof, and lemmaSteps one that is only tried to spare later ones.
const proofSteps, lemmaSteps = 500_000, 20_000

// question is the state of one proof.
type question struct {
	// writing says that a row's being public does not help.
	writing bool
	goals   map[goal]*answer
	// round counts the passes over the goals, and circular says that this one has met a goal that was
	// still being proved.
	round    int
	circular bool
	// grew says that this pass has proved some goal on more paths.
	grew bool
	// presumed lists the calls that the answer takes for checks.
	presumed []interp.Site
}

// goal is the claim that a value, or the rows of a reference, are the principal's.
type goal struct {
	value   *flow.Value
	variant *statement.Variant
	ref     *confine.Ref
}

type answer struct {
	// paths holds all the reasons so far. fitting is the same, or none if the example is not among them.
	paths, fitting flow.Paths
	round          int
	open           bool
}

// attempt returns the reasons that have been found for a goal, and looks for another if none fits the
// example. Nothing vouches for itself: a goal that is being proved does not hold yet.
func (l *Prover) attempt(g goal, prove func() flow.Paths) flow.Paths {
	a := l.goals[g]
	if a == nil {
		a = &answer{}
		l.goals[g] = a
	}
	if a.round == l.round {
		l.circular = l.circular || a.open
		return a.fitting
	}
	a.round, a.fitting = l.round, l.Fitting(a.paths)
	if l.Steps++; a.fitting != flow.NoPaths || l.Exhausted() {
		return a.fitting
	}
	a.open = true
	if reason := prove(); reason != flow.NoPaths {
		a.paths, l.grew = l.Or(a.paths, reason), true
		a.fitting = a.paths
	}
	a.open = false
	return a.fitting
}

// try proves a claim within the steps, and passes over it again for as long as that may prove more.
func (l *Prover) try(steps int, purpose Purpose, claim func() flow.Paths) (holds, exhausted bool) {
	l.question = question{writing: bool(purpose), goals: map[goal]*answer{}}
	holds, exhausted = l.Always(steps, func() flow.Paths {
		for {
			l.round, l.circular, l.grew = l.round+1, false, false
			if paths := claim(); paths != flow.NoPaths || !l.circular || !l.grew {
				return paths
			}
		}
	})
	if holds && l.OnPresumed != nil {
		for _, call := range l.presumed {
			l.OnPresumed(call)
		}
	}
	return holds, exhausted
}

func (l *Prover) always(purpose Purpose, claim func() flow.Paths) bool {
	holds, exhausted := l.try(proofSteps, purpose, claim)
	if exhausted {
		l.Unproved++
	}
	return holds
}

func (l *Prover) alwaysOrExcused(purpose Purpose, claim func() flow.Paths) bool {
	l.excusing = true
	defer func() { l.excusing = false }()
	return l.always(purpose, l.orExcused(claim))
}

// orExcused lets an administrator off a claim.
func (l *Prover) orExcused(claim func() flow.Paths) func() flow.Paths {
	return func() flow.Paths {
		return either(claim(), func() flow.Paths {
			excused := l.isAdministrator()
			l.leaned = l.leaned || excused != flow.NoPaths
			return excused
		})
	}
}

// either returns the first reason if there is one, and otherwise looks for the second.
func either(first flow.Paths, second func() flow.Paths) flow.Paths {
	if first != flow.NoPaths {
		return first
	}
	return second()
}

// both returns the paths in both sets, and works out the second only if the first has any.
func (l *Prover) both(first flow.Paths, second func() flow.Paths) flow.Paths {
	if first == flow.NoPaths {
		return first
	}
	return l.And(first, second())
}

// Checked reports whether, on every path that leads here, the value is tied to the principal or the
// caller is an administrator.
func (l *Prover) Checked(v *flow.Value, purpose Purpose) bool {
	return l.alwaysOrExcused(purpose, func() flow.Paths { return l.owned(v) })
}

// Confined reports whether, on every path that leads here, the reference reached only the
// principal's rows or the caller is an administrator.
func (l *Prover) Confined(e *statement.Execution, v *statement.Variant, ref *confine.Ref, purpose Purpose) bool {
	return e.Proved || l.alwaysOrExcused(purpose, func() flow.Paths {
		return l.Or(l.rowOwned(e, v, ref), l.skipped(e))
	})
}

// Readable reports whether all that a statement has read may be shown, on every path that leads here.
func (l *Prover) Readable(e *statement.Execution) bool {
	return l.alwaysOrExcused(ToRead, func() flow.Paths {
		return either(l.rowsOwned(e), func() flow.Paths { return l.readNothing(e) })
	})
}

// Satisfied reports whether one part of a statement's filter confines by itself.
func (l *Prover) Satisfied(e *statement.Execution, v *statement.Variant, part *confine.RowFilter) bool {
	return l.always(ToRead, func() flow.Paths { return l.Or(l.confines(e, v, part), l.Outside(v.Decisions)) })
}

// Administrator reports whether every path that leads here has passed an administrator test.
func (l *Prover) Administrator() bool {
	return l.administrator.HasAttachments() && l.always(ToWrite, l.isAdministrator)
}

// Bypass returns a test of the principal that lets some path here past a check that the other paths
// pass, as in "member || other". It returns nil if there is none.
func (l *Prover) Bypass(r Reach) *flow.Value {
	var tests []*flow.Value
	anyNote(l.client, func(n *note) bool {
		if l.Truth(n.condition) == flow.Maybe && !slices.Contains(tests, n.condition) {
			tests = append(tests, n.condition)
		}
		return false
	})
	passed := func(test *flow.Value) flow.Paths { return l.Is(test, true) }
	explain := func(tests ...*flow.Value) bool {
		return l.alwaysOrExcused(ToRead, func() flow.Paths {
			return either(flow.Some(tests, passed), func() flow.Paths { return l.rowOwned(r.Execution, r.Variant, r.Ref) })
		})
	}
	if r.Execution == nil || len(tests) == 0 || !explain(tests...) {
		return nil
	}
	for _, test := range tests {
		if !l.alwaysOrExcused(ToRead, func() flow.Paths { return passed(test) }) && explain(test) {
			return test
		}
	}
	return nil
}
