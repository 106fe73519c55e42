// Package budget holds every bound on the work of the engine. Bounds are in steps and never in time,
// so that results do not depend on the machine.
package budget

import "slices"

// Bound is one limit on the work.
type Bound uint8

// The bounds. Sizes are in interpreter steps unless a comment says otherwise.
const (
	// Entry is what one entry point, or one function that runs by itself, may take.
	Entry Bound = iota
	// Needed is what an entry point may take past that, for calls that would otherwise raise a question.
	Needed
	// Function is what one function may take in an entry point. After that, each call of it in the
	// source gets as much again, out of Repeats. A call that is needed is run all the same.
	Function
	Repeats
	// Wiring is what one main may take.
	Wiring
	// Helper is what a call that cannot reach SQL may take, and Decision the same for one that
	// builds the server or gives a verdict on the principal.
	Helper
	Decision
	// Overtime is what indirect calls may take past the end of a run.
	Overtime
	// Depth and Nesting count the calls, and the indirect calls, that are under way.
	Depth
	Nesting
	// Iterations counts those of a loop whose length is known.
	Iterations
	// Targets counts the functions that one call is taken to reach, and VerdictTargets those of a
	// call that only says yes or no.
	Targets
	VerdictTargets
	// Forms counts the texts that one statement can have.
	Forms
	// Proof is what one proof may take, and Lemma one that is only tried to spare later ones.
	Proof
	Lemma
	// Proofs is what all those of one entry point may take. Each time that is spent, later ones get a sixteenth.
	Proofs
	// Walk counts the values that one search through memory may visit, and Response one through all that is sent.
	Walk
	Response
	// Blame counts those that the search for the cause of one failed proof may visit.
	Blame
	// Query, Truth, Live and LiveInProof count the choices that are looked at to map a value, to find
	// its truth, and to find the arms that are left of a join.
	Query
	Truth
	Live
	LiveInProof
	// Pairs counts the alternatives that one comparison is spread over, and Stores those of one address.
	Pairs
	Stores
	bounds
)

var sizes = [bounds]int{
	Entry: 300_000, Needed: 1_700_000, Function: 20_000, Repeats: 100_000, Wiring: 5_000_000,
	Helper: 1200, Decision: 20_000, Overtime: 2_000_000, Depth: 1000, Nesting: 4000, Iterations: 1024,
	Targets: 12, VerdictTargets: 48, Forms: 256, Proof: 500_000, Lemma: 30_000, Proofs: 6_000_000, Walk: 4000, Response: 40_000, Blame: 600,
	Query: 256, Truth: 96, Live: 120, LiveInProof: 600, Pairs: 48, Stores: 16,
}

// Budget gives the size of each bound, and counts how often it was reached. The zero value has the
// usual sizes.
type Budget struct {
	// Scale multiplies every bound, unless it is 0.
	Scale int

	reached [bounds]int
}

// Of returns the size of a bound.
func (b *Budget) Of(bound Bound) int { return sizes[bound] * max(b.Scale, 1) }

// Allows reports whether an amount is within a bound, and counts it if not.
func (b *Budget) Allows(bound Bound, amount int) bool {
	if amount > b.Of(bound) {
		b.Reach(bound)
		return false
	}
	return true
}

// Reach records that some work was cut short.
func (b *Budget) Reach(bound Bound) { b.reached[bound]++ }

// Cuts runs some work, and reports whether one of the bounds cut it short.
func (b *Budget) Cuts(work func(), bounds ...Bound) bool {
	before := b.reached
	work()
	return slices.ContainsFunc(bounds, func(bound Bound) bool { return b.reached[bound] > before[bound] })
}
