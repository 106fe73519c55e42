package engine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Once a round has taught the schema something, another must follow. A job that will then be run again is
// only scouted: it shows what more there is to learn, and the rules, which cost the most, are not applied.

// stepsBeforeLook is the work that makes it worth inferring the schema in the middle of a round. It doubles each time.
var stepsBeforeLook = 1_000_000

// What the first entry points teach tends to be all that there is, since they show the sign-in. So the first
// round that learns from them is given up there. They are counted in jobs, so that a warm run stops where a cold one does.
const earlyJobs = 4

// restart is the panic that gives a round up.
type restart struct{}

// scout is a round's guess at the next one's schema.
type scout struct {
	// round is this one's number, or 0 if no other can follow.
	round int
	// mayRestart says that the round can be given up after its first jobs, and served counts those.
	mayRestart bool
	served     int
	// used says that some job has been scouted.
	used bool
	// learned is what earlier rounds have shown, and seen how much of this one's the guess rests on.
	learned []ownership.Learned
	seen    int
	// steps counts the round's work, and lastLook is what that was at the last guess.
	steps, lastLook int
	// now and next are nil while the schema is not expected to change.
	now, next *ownership.Digests
}

// accepts reports whether a stored result will do for the round.
func (r *round) accepts(c *contribution) bool {
	return c.ScoutedIn == 0 || c.ScoutedIn == r.scout.round
}

// lookAhead is told of each job that has been merged.
func (r *round) lookAhead(c *contribution, steps int) {
	s, learned := &r.scout, r.checker.Prover.Learned
	s.used, s.steps = s.used || c.ScoutedIn != 0, s.steps+steps
	if s.served++; s.mayRestart && s.served == earlyJobs && len(learned) > 0 {
		if revised, _ := r.revise(slices.Concat(s.learned, learned)); revised != nil {
			panic(restart{})
		}
	}
	if s.round == 0 || r.RunAll || len(learned) == s.seen || s.steps < stepsBeforeLook+2*s.lastLook {
		return
	}
	s.seen, s.lastLook, s.now, s.next = len(learned), s.steps, nil, nil
	if revised, _ := r.revise(slices.Concat(s.learned, learned)); revised != nil {
		s.now, s.next = r.checker.Schema.Digests(), revised.Digests()
	}
}

// willRunAgain reports whether a trace depends on some part of the schema that is expected to change.
func (r *round) willRunAgain(t *trace.Trace) bool {
	s := &r.scout
	if s.next == nil {
		return false
	}
	for run := range trace.Each[*trace.Statement](t.Events) {
		for reach := range statement.Reaches(run.Execution) {
			if name := reach.Ref.Table.Name; s.now.Table(name) != s.next.Table(name) {
				return true
			}
		}
	}
	return s.now.Whole() != s.next.Whole()
}
