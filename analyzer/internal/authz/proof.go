package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// proof is the state of one attempt to prove a claim.
type proof struct {
	// writing says that a row's being public does not help, and wouldRead that it would have.
	writing, wouldRead bool
	// excusing says that the claim lets an operator off.
	excusing bool
	goals    map[goal]*reasons
	// round counts the passes over the goals, and circular says that this one has met a goal that was
	// still being proved.
	round    int
	circular bool
	// grew says that this pass has proved some goal on more paths.
	grew bool
	// used lists the facts that the reasons so far rest on. It may repeat them.
	used []*Fact
	// hopeless are goals that this pass does not try.
	hopeless []map[goal]bool
}

// isReading is asked where a reason holds only for a read.
func (p *proof) isReading() bool {
	p.wouldRead = p.writing
	return !p.writing
}

// admission says which guesses a proof may use. The zero value admits them all.
type admission struct {
	solid bool
	// confirmable lets a solid proof use the guesses that the rest of the program can confirm.
	confirmable bool
	// granted are admitted even to a solid proof, and barred to none.
	granted, barred []*Doubt
	// wary leaves out the guesses that most programs go on to refute, and passedOver says that it has.
	wary, passedOver bool
}

func (a *admission) admits(d *Doubt) bool {
	if d == nil || d.answer != unanswered {
		return d == nil || d.answer == yes
	}
	if slices.Contains(a.granted, d) {
		return true
	}
	if a.wary && d.Cause == causes.RandomColumn {
		a.passedOver = true
		return false
	}
	return (!a.solid || a.confirmable && d.Cause.MayBeShown()) && !slices.Contains(a.barred, d)
}

// Solidly runs some work in which no guess counts.
func (p *Prover) Solidly(work func()) {
	defer func(before admission) { p.admission = before }(p.admission)
	p.solid = true
	work()
}

// goal is the claim that a value, or the rows of a reference, are the principal's.
type goal struct {
	value   *flow.Value
	domain  keys.Domain
	variant *statement.Variant
	ref     *confine.Ref
	// vacantIn, if set, makes it the claim that the value is in no row of that column.
	vacantIn keys.Column
}

// reasons is what has been found for a goal.
type reasons struct {
	// paths holds all the reasons so far. fitting is the same, or none if the example is not among them.
	paths, fitting flow.Paths
	facts          []*Fact
	round          int
	open           bool
}

// attempt returns the reasons that have been found for a goal, and looks for another if none fits the
// example. Nothing vouches for itself: a goal that is being proved does not hold yet.
func (p *Prover) attempt(g goal, prove func() flow.Paths) flow.Paths {
	if slices.ContainsFunc(p.hopeless, func(failed map[goal]bool) bool { return failed[g] }) {
		return flow.NoPaths
	}
	r := p.goals[g]
	if r == nil {
		r = &reasons{}
		p.goals[g] = r
	}
	if r.round == p.round {
		p.circular = p.circular || r.open
	} else if r.round, r.fitting = p.round, p.Fitting(r.paths); r.fitting == flow.NoPaths && !p.Exhausted() {
		p.Steps++
		before := len(p.used)
		r.open = true
		if reason := prove(); reason != flow.NoPaths {
			r.paths, r.facts, p.grew = p.Or(r.paths, reason), distinct(r.facts, p.used[before:]), true
			r.fitting = r.paths
		}
		r.open, p.used = false, p.used[:before]
	}
	if r.fitting != flow.NoPaths {
		p.used = append(p.used, r.facts...)
	}
	return r.fitting
}

// distinct adds to a list the facts that it lacks.
func distinct(facts, more []*Fact) []*Fact {
	for _, f := range more {
		if !slices.ContainsFunc(facts, func(old *Fact) bool {
			return old.Kind == f.Kind && old.Site.Instr == f.Site.Instr && old.Doubt == f.Doubt && old.Predicate == f.Predicate
		}) {
			facts = append(facts, f)
		}
	}
	return facts
}

// first returns the first of the reasons that holds, and forgets the facts that the others tried.
func (p *Prover) first(claims ...func() flow.Paths) flow.Paths {
	return some(p, claims, func(claim func() flow.Paths) flow.Paths { return claim() })
}

// some is first for one claim about each of several items.
func some[T any](p *Prover, items []T, claim func(T) flow.Paths) flow.Paths {
	before := len(p.used)
	for _, item := range items {
		if paths := claim(item); paths != flow.NoPaths {
			return paths
		}
		p.used = p.used[:before]
	}
	return flow.NoPaths
}

// someFact returns the paths of the first fact about a value that may be used, and passes the test. A
// solid fact is preferred to a guess.
func (p *Prover) someFact(v *flow.Value, test func(*Fact) flow.Paths) flow.Paths {
	before := len(p.used)
	var guesses []*Fact
	for f := range factsOf(v) {
		if p.Steps++; f.Doubt == nil {
			if paths := test(f); paths != flow.NoPaths {
				return p.use(f, paths)
			}
			p.used = p.used[:before]
		} else if p.admits(f.Doubt) {
			guesses = append(guesses, f)
		}
	}
	return some(p, guesses, func(f *Fact) flow.Paths { return p.use(f, test(f)) })
}

// use records that the paths rest on a fact. It returns none if the fact may not be used.
func (p *Prover) use(f *Fact, paths flow.Paths) flow.Paths {
	if paths == flow.NoPaths || !p.admits(f.Doubt) {
		return flow.NoPaths
	}
	p.used = append(p.used, f)
	return paths
}

// both returns the paths in both sets, and works out the second only if the first has any.
func (p *Prover) both(first flow.Paths, second func() flow.Paths) flow.Paths {
	if first == flow.NoPaths {
		return first
	}
	return p.And(first, second())
}

// outcome is the end of one attempt.
type outcome struct {
	holds, exhausted bool
	facts            []*Fact
}

// minProofSteps is enough for a statement that tests the owner, or for a key that has a lemma.
const minProofSteps = 300

// try proves a claim within a bound.
func (p *Prover) try(bound budget.Bound, c Claim) (o outcome) {
	p.proof = proof{writing: bool(c.purpose), excusing: c.excusable, goals: map[goal]*reasons{}, used: slices.Delete(p.used, 0, len(p.used))}
	before, spent := p.ProofSteps, p.ProofSteps-p.stepsBeforeEntry
	if p.solid || len(p.barred) > 0 {
		defer func() { p.stepsWithoutGuesses += p.ProofSteps - before }()
	} else {
		// Doing without a guess only picks the question, and must not use up what a verdict needs.
		spent -= p.stepsWithoutGuesses
	}
	steps := max(p.Budget.Of(bound)>>(4*(spent/p.Budget.Of(budget.Proofs))), minProofSteps)
	hasty := bound == budget.Lemma
	o.holds, o.exhausted = p.Always(flow.Effort{Steps: steps, Hasty: hasty}, func() flow.Paths {
		p.hopeless = p.knownFailures()
		paths := p.findReason(c)
		if paths == flow.NoPaths && p.hopeless != nil && p.Witness() != p.witness {
			// The example has turned out to be another path.
			p.hopeless = nil
			paths = p.findReason(c)
		}
		if paths != flow.NoPaths {
			o.facts = distinct(o.facts, p.used)
		}
		return paths
	}, func() {
		if !hasty {
			p.keepFailures()
		}
		if c.failed != nil {
			c.failed()
		}
	})
	if o.exhausted {
		p.Budget.Reach(budget.Proof)
	}
	return o
}

// findReason passes over a claim's goals for as long as that may prove more.
func (p *Prover) findReason(c Claim) flow.Paths {
	for {
		p.round, p.circular, p.grew, p.used = p.round+1, false, false, slices.Delete(p.used, 0, len(p.used))
		if paths := p.first(c.holds, p.excused); paths != flow.NoPaths || !p.circular || !p.grew {
			return paths
		}
	}
}

// doubtsOf returns the open doubts that some facts carry, in the order of their causes.
func doubtsOf(facts []*Fact) (open []*Doubt) {
	for _, f := range facts {
		if d := f.Doubt; d != nil && d.answer == unanswered && !slices.Contains(open, d) {
			open = append(open, d)
		}
	}
	slices.SortStableFunc(open, func(a, b *Doubt) int { return int(a.Cause) - int(b.Cause) })
	return open
}
