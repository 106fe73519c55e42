package flow

import (
	"math/bits"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
)

// Tested reports whether any path has ruled out an arm.
func (j *Join) Tested() bool { return len(j.narrowed.writes) > 0 }

// Live returns the arms that the current path has not ruled out.
func (s *State) Live(j *Join) Arms {
	fuel := s.Budget.Of(budget.Live)
	if s.proof.deadline != 0 {
		// An impossible path would here be a false error, and elsewhere only loses precision.
		fuel = s.Budget.Of(budget.LiveInProof)
	}
	return s.live(j, &fuel)
}

// live depends only on the join's own mask and on later joins. So an answer is kept for as long as none
// of those is narrowed, and whichever earlier ones are fixed.
func (s *State) live(j *Join, fuel *int) Arms {
	live := j.all
	if j.forced != 0 {
		live = j.forced
	}
	if len(j.narrowed.writes) == 0 {
		return live
	}
	memo, at := &j.memo, s.At.lastNarrowing(j)
	if at == nil {
		return live
	}
	if memo.at != at || memo.epoch != s.epoch {
		s.touch(j)
		*memo = liveMemo{at: at, epoch: s.epoch, mask: s.content(&j.narrowed, s.At)}
	}
	if memo.mask.Kind == Number {
		return live & Arms(memo.mask.Int)
	}
	forcing := s.forcingFrom(j)
	answer := &memo.answers[min(forcing, 1)]
	if answer.known && answer.forcing == forcing {
		return answer.arms
	}
	s.Steps++
	s.unions++
	live &= s.union(memo.mask, live, s.unions, fuel)
	if *fuel >= 0 && memo.at == at {
		*answer = liveAnswer{true, forcing, live}
	}
	return live
}

// liveMemo holds the answers of Live after one narrowing: with no arm fixed, and with those that were fixed last.
type liveMemo struct {
	at      *narrowing
	epoch   int32
	mask    *Value
	answers [2]liveAnswer
	// forcingFrom is valid while the same arms are forced as gave that forcing.
	forcing, forcingFrom uint64
}

type liveAnswer struct {
	known   bool
	forcing uint64
	arms    Arms
}

// forcingFrom is a hash of the arms that are forced of the join and later ones.
func (s *State) forcingFrom(j *Join) uint64 {
	if memo := &j.memo; memo.forcing != s.forcing {
		memo.forcing, memo.forcingFrom = s.forcing, 0
		for _, f := range s.forced {
			if f.id >= j.id {
				memo.forcingFrom += f.weight(f.forced)
			}
		}
	}
	return j.memo.forcingFrom
}

// union collects the masks that a narrowed cell can hold, stopping once it has all of want.
// A mask shares its parts, and each is looked into once in the search of that number.
func (s *State) union(mask *Value, want Arms, search int64, fuel *int) Arms {
	if mask == nil {
		return 0
	}
	if mask == Zero {
		return want
	}
	if mask.Kind == Number {
		return Arms(mask.Int)
	}
	if mask.Kind == within {
		if want &= Arms(mask.Int); want == 0 || len(s.forced) == 0 && want.single() {
			return want
		}
		return want & s.union(mask.Args[0], want, search, fuel)
	}
	last := &mask.Join.lastUnion
	if last.search == search && last.mask == mask && want&^last.want == 0 {
		return last.found
	}
	if *fuel--; *fuel < 0 {
		return want
	}
	var found Arms
	for arm := range s.live(mask.Join, fuel).All {
		if found |= s.union(mask.Args[arm], want, search, fuel); found&want == want {
			break
		}
	}
	s.touch(mask.Join)
	*last = unionMemo{search, mask, want, found}
	return found
}

// unionMemo is what union has last found in a choice of one join.
type unionMemo struct {
	search      int64
	mask        *Value
	want, found Arms
}

// Narrow rules out all but the given arms on the current path, and reports whether any is left.
func (s *State) Narrow(j *Join, arms Arms) bool { return s.narrow(j, arms, nil) }

// passage names the arms of a later join by which alone an earlier one is reached.
type passage struct {
	*Join
	arms, others Arms
	outer        *passage
}

// narrow leaves no mask on the paths outside the passage. They never came to the join, and a mask
// there could clash with a later one, and so rule out a path that is possible.
func (s *State) narrow(j *Join, arms Arms, through *passage) bool {
	live := s.Live(j)
	if live&arms == 0 {
		return false
	}
	if live&^arms == 0 {
		return true
	}
	before := s.Resolve(s.content(&j.narrowed, s.At))
	// Arms of later joins that had already ruled these arms out are impossible too.
	s.prune(before, func(mask *Value) bool { return mask == Zero || Arms(mask.Int)&arms != 0 })
	mask := Int(int64(live & arms))
	if before = s.Resolve(before); before.Kind == Choice || before.Kind == within {
		mask = &Value{Kind: within, Int: mask.Int, Args: []*Value{before}}
		s.retested = append(s.retested, retest{j, s.clock})
	}
	for ; through != nil; through = through.outer {
		masks := make([]*Value, bits.Len64(uint64(through.all)))
		for arm := range through.arms.All {
			masks[arm] = mask
		}
		mask = through.choice(masks)
	}
	s.Store(&j.narrowed, mask)
	s.At.decide(j.id)
	return true
}

// prune rules out the arms, at any depth, on which a value fails a test.
func (s *State) prune(v *Value, allowed func(leaf *Value) bool) {
	fuel := s.Budget.Of(budget.Query)
	var possible func(v *Value) bool
	possible = func(v *Value) bool {
		if fuel--; v == nil || fuel < 0 {
			return true
		}
		if v.Kind != Choice {
			return allowed(v) && (v.Kind != within || possible(v.Args[0]))
		}
		for arm := range s.Live(v.Join).All {
			if possible(v.Args[arm]) {
				return true
			}
		}
		return false
	}
	type nested struct {
		*Value
		through *passage
	}
	for queue := []nested{{v, nil}}; len(queue) > 0 && fuel > 0; queue = queue[1:] {
		choice, through := queue[0].Value, queue[0].through
		for choice.Kind == within {
			choice = choice.Args[0]
		}
		if choice.Kind != Choice {
			continue
		}
		var arms Arms
		for arm := range s.Live(choice.Join).All {
			if possible(choice.Args[arm]) {
				arms |= 1 << arm
			}
		}
		s.narrow(choice.Join, arms, through)
		for arm := range arms.All {
			inner := choice.Args[arm]
			if inner == nil || inner.Kind != Choice {
				continue
			}
			way := through
			via := choice.armsWith(inner) & arms
			if via != arms {
				way = &passage{choice.Join, via, arms &^ via, through}
			}
			if via.first() == arm && way.isOnlyWayTo(inner.Join) {
				queue = append(queue, nested{inner, way})
			}
		}
	}
}

// only reports whether each value that v can still be passes a test, as far as a short search shows.
func (s *State) only(v *Value, allowed func(leaf *Value) bool) bool {
	fuel := s.Budget.Of(budget.Truth)
	var visit func(int, *Value) bool
	visit = func(_ int, v *Value) bool {
		if fuel--; v.Kind != Choice {
			return allowed(v)
		}
		return fuel >= 0 && s.Arms(v, visit)
	}
	return visit(0, v)
}

func (v *Value) armsWith(inner *Value) (arms Arms) {
	for arm, alternative := range v.Args {
		if alternative == inner {
			arms |= 1 << arm
		}
	}
	return arms
}

func (p *passage) isOnlyWayTo(j *Join) bool {
	for ; p != nil; p = p.outer {
		for arm := range p.others.All {
			if p.tails == nil || j.tails == nil || p.tails[arm].mayFollow(j, 0) {
				return false
			}
		}
	}
	return true
}

// mayFollow reports whether some path to the point may have passed the join.
func (p *Point) mayFollow(j *Join, depth int) bool {
	const maxDepth = 4
	later := p.since(j.id).join
	return later != nil && later.id >= j.id && (later == j || depth == maxDepth ||
		slices.ContainsFunc(later.tails, func(tail *Point) bool { return tail.mayFollow(j, depth+1) }))
}
