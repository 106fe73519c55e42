package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// To explain one access takes several proofs that fail, at one point and on one path. Each would try all the facts
// about its keys again, and all those about the rows that they have found.

// failures holds the goals that are known to fail on flow's witness.
type failures struct {
	witness int32
	failed  []failedGoals
}

// failedGoals are those that have failed under one admission.
type failedGoals struct {
	admission
	writing, excusing bool
	goals             map[goal]bool
}

// maxAdmissions bounds the sets that a goal is looked for in.
const maxAdmissions = 8

func (p *Prover) isLike(f failedGoals) bool {
	return f.writing == p.writing && f.excusing == p.excusing && f.solid == p.solid && f.confirmable == p.confirmable &&
		f.wary == p.wary && slices.Equal(f.granted, p.granted) && slices.Equal(f.barred, p.barred)
}

// knownFailures returns the sets of goals that would fail in the present proof, if its example were the witness.
func (p *Prover) knownFailures() (sets []map[goal]bool) {
	if len(p.failed) == 0 || p.Witness() != p.witness {
		return nil
	}
	strictest := p.solid && !p.confirmable && len(p.granted) == 0
	for _, f := range p.failed {
		if strictest && (p.writing || !f.writing) && f.excusing || p.isLike(f) && !f.passedOver {
			sets = append(sets, f.goals)
		}
	}
	return sets
}

// keepFailures is called once a proof has failed on the witness.
func (p *Prover) keepFailures() {
	if w := p.Witness(); w != p.witness {
		p.failures = failures{witness: w}
	}
	i := slices.IndexFunc(p.failed, p.isLike)
	if i < 0 {
		kept := failedGoals{p.admission, p.writing, p.excusing, map[goal]bool{}}
		kept.barred = slices.Clone(p.barred)
		p.failed = append(p.failed[max(0, len(p.failed)+1-maxAdmissions):], kept)
		i = len(p.failed) - 1
	}
	p.failed[i].passedOver = p.failed[i].passedOver || p.passedOver
	for g, r := range p.goals {
		if r.round == p.round && r.fitting == flow.NoPaths {
			p.failed[i].goals[g] = true
		}
	}
}
