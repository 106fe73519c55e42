package flow

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow/sat"
)

// search looks for a path outside some sets. It picks only the arms that those depend on, each after
// the later ones that narrow it, and leaves it to the solver to learn from dead ends.
type search struct {
	solver sat.Solver
	// avoided are the sets, and searched the joins whose arms have been picked for them.
	avoided  []Paths
	searched []*Join
	// exclusions remembers excluded.
	exclusions map[exclusion]Paths
}

// exclusion stands for the paths on which a join takes an arm that a mask of its own does not have.
type exclusion struct {
	*Join
	mask *Value
}

// noLiteral is that of a set which the search has not met.
const noLiteral sat.Literal = -1

// avoid keeps later examples out of a set.
func (s *State) avoid(set Paths) {
	s.proof.solver.Suppose(s.literalOf(set))
	s.proof.avoided = append(s.proof.avoided, set)
}

// avoidConflicts has later examples leave an arm to each join that this one does not.
func (s *State) avoidConflicts() {
	for _, j := range s.proof.conflicts {
		// The set is empty, but the search has to pick an arm to see so.
		s.avoid(s.proof.add(node{join: j}, make([]Paths, j.choices.live.index(maxArms))...))
	}
}

// findExample reports whether some path is outside all the sets. It goes round them, the latest first, and does not
// start again after a conflict: most have nothing to do with each other.
func (s *State) findExample() bool {
	p := &s.proof
	for i, passed := len(p.avoided), 0; passed < len(p.avoided); passed++ {
		i = (i + len(p.avoided) - 1) % len(p.avoided)
		for !s.leave(p.avoided[i]) {
			for s.spend() && p.solver.Pursue() {
			}
			if passed = 0; p.solver.Refuted || s.Exhausted() {
				return false
			}
		}
	}
	return true
}

func (s *State) literalOf(set Paths) sat.Literal {
	n := &s.proof.nodes[set]
	if n.avoided == noLiteral {
		n.avoided = s.proof.solver.NewVariables(1)
	}
	return n.avoided
}

// leave picks arms that lie outside a set. It reports false if decisions have been taken back on the way.
func (s *State) leave(set Paths) bool {
	p := &s.proof
	if p.solver.Stands(p.nodes[set].since) || set == NoPaths {
		return !p.solver.Refuted
	}
	if !s.spend() || !p.solver.Decide(s.literalOf(set)) {
		return false
	}
	start := p.solver.Now()
	if s.encode(set); !p.solver.Stands(start) {
		return false
	}
	left, children := false, p.childrenOf(set)
	switch n := &p.nodes[set]; {
	case n.join != nil:
		j := n.join
		left = s.pickArm(j) && s.leave(p.child(set, j.choices.arm))
	case n.decisive == AllPaths:
		left = !slices.ContainsFunc(children, func(child Paths) bool { return !s.leave(child) })
	default:
		first, second := s.literalOf(children[0]), s.literalOf(children[1])
		if n.second = p.solver.Fails(first) || !p.solver.Holds(first) && (p.solver.Holds(second) || n.second && !p.solver.Fails(second)); n.second {
			children = children[1:]
		}
		left = s.leave(children[0])
	}
	if left {
		p.nodes[set].since = p.solver.Now()
	}
	return left
}

// pickArm is leave for a join. It takes an arm that the program's tests allow.
func (s *State) pickArm(j *Join) bool {
	c, solver := s.choicesOf(j), &s.proof.solver
	if solver.Stands(c.since) {
		return true
	}
	if !s.leave(c.ruledOut) {
		return false
	}
	var open, taken Arms
	for arm := range c.live.All {
		if l := c.taking(arm); solver.Holds(l) {
			taken |= 1 << arm
		} else if !solver.Fails(l) {
			open |= 1 << arm
		}
	}
	if taken != 0 {
		open = taken
	}
	if c.prefer(open); !solver.Decide(c.taking(c.arm)) {
		return false
	}
	if c.since == (sat.Moment{}) {
		s.proof.searched = append(s.proof.searched, j)
	}
	c.since = solver.Now()
	return true
}

// encode tells the solver what it takes to be outside a set.
func (s *State) encode(set Paths) {
	p := &s.proof
	if p.nodes[set].encoded {
		return
	}
	if p.nodes[set].encoded = true; p.nodes[set].ruledOut.mask != nil {
		s.expand(set)
	} else if q := p.nodes[set].unasked; q.Value != nil {
		p.adopt(set, s.is(q.Value, q.asks == isTrue))
	}
	n, inside := p.nodes[set], s.literalOf(set).Not()
	if n.join != nil {
		s.declare(n.join)
	}
	some := append(make([]sat.Literal, 0, 8), inside)
	for i, child := range p.childrenOf(set) {
		if child > AllPaths {
			s.encode(child)
		}
		if some = append(some, s.literalOf(child)); n.join != nil {
			p.solver.Add(inside, n.join.choices.taken.Plus(i).Not(), s.literalOf(child))
		} else if n.decisive == AllPaths {
			p.solver.Add(inside, s.literalOf(child))
		}
	}
	if n.decisive != AllPaths {
		p.solver.Add(some...)
	}
}

// declare tells the solver that a join takes some arm. Nothing gains from its taking two.
func (s *State) declare(j *Join) {
	c, p := &j.choices, &s.proof
	if c.taken != 0 {
		return
	}
	count := c.live.index(maxArms)
	c.taken = p.solver.NewVariables(count)
	arms := make([]sat.Literal, 0, 8)
	for i := range count {
		arms = append(arms, c.taken.Plus(i))
	}
	p.solver.Add(arms...)
	if c.ruledOut = s.excluded(exclusion{j, c.mask}); c.ruledOut == AllPaths {
		p.solver.Add()
	} else {
		p.nodes[c.ruledOut].avoided = sat.True
	}
}

// excluded returns the paths that a mask rules out. The whole of one that has been tested many times is very
// large, so its parts are left for expand.
func (s *State) excluded(e exclusion) Paths {
	switch live := e.choices.live; {
	case e.mask == nil || e.mask == Zero || e.mask.Kind == Number && live&^Arms(e.mask.Int) == 0:
		return NoPaths
	case e.mask.Kind != Choice && live&Arms(e.mask.Int) == 0:
		return AllPaths
	}
	p := &s.proof
	paths, ok := p.exclusions[e]
	if !ok {
		if paths = p.add(node{join: e.mask.Join, ruledOut: e}); e.mask.Kind != Choice {
			p.nodes[paths].decisive = AllPaths
		}
		p.exclusions[e] = paths
	}
	return paths
}

// expand gives a set of excluded paths its children, and tells the solver of the arms that it rules out itself.
func (s *State) expand(set Paths) {
	p := &s.proof
	e, children := p.nodes[set].ruledOut, make([]Paths, 0, 8)
	if e.mask.Kind == Choice {
		for arm := range s.choicesOf(e.mask.Join).live.All {
			children = append(children, s.excluded(exclusion{e.Join, e.mask.Args[arm]}))
		}
	} else {
		for arm := range (e.choices.live &^ Arms(e.mask.Int)).All {
			p.solver.Add(s.literalOf(set).Not(), e.choices.taking(arm).Not())
		}
		for _, earlier := range e.mask.Args {
			children = append(children, s.excluded(exclusion{e.Join, earlier}))
		}
	}
	p.adopt(set, children...)
}

func (c *choices) taking(arm int) sat.Literal { return c.taken.Plus(c.live.index(arm)) }
