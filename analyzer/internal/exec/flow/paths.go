package flow

import (
	"math/bits"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow/sat"
)

// Paths is a set of the paths that lead to the present point. It is a formula over the arms of joins, and
// is valid only within the call of Always that made it. Equal sets may have different formulas: a canonical
// form grows with the product of the tests that a request makes.
type Paths int32

// The sets that depend on no join.
const (
	NoPaths Paths = iota
	AllPaths
)

// PathsIf returns all paths if the condition is true, and none if not.
func PathsIf(condition bool) Paths {
	if condition {
		return AllPaths
	}
	return NoPaths
}

// formulas holds the nodes of Paths.
type formulas struct {
	nodes    []node
	children []Paths
}

// node is a set for each live arm of its join. If it has no join, it is the union or the intersection of two.
type node struct {
	join         *Join
	first, count int32
	// decisive is the constant that would decide a union or an intersection.
	decisive Paths
	// fits says whether the example of that number is in the set.
	example int32
	fits    bool

	// The rest is the search's. The literal says that the example must be outside the set, and since is
	// when it was made to be.
	encoded bool
	// second says that the second set of an intersection was the one to avoid, last time.
	second  bool
	avoided sat.Literal
	since   sat.Moment
	// ruledOut or unasked, if set, stands for the children until they are needed.
	ruledOut exclusion
	unasked  question
}

func (f *formulas) reset() {
	clear(f.nodes)
	f.nodes, f.children = append(f.nodes[:0], node{avoided: sat.True}, node{avoided: sat.True.Not()}), f.children[:0]
}

func (f *formulas) add(n node, children ...Paths) Paths {
	set := Paths(len(f.nodes))
	n.avoided = noLiteral
	f.nodes = append(f.nodes, n)
	f.adopt(set, children...)
	return set
}

func (f *formulas) adopt(set Paths, children ...Paths) {
	f.nodes[set].first, f.nodes[set].count = int32(len(f.children)), int32(len(children))
	f.children = append(f.children, children...)
}

func (f *formulas) childrenOf(p Paths) []Paths {
	n := &f.nodes[p]
	return f.children[n.first : n.first+n.count]
}

// child returns what is left of a set once its join takes the arm.
func (f *formulas) child(p Paths, arm int) Paths {
	return f.childrenOf(p)[f.nodes[p].join.choices.live.index(arm)]
}

// index counts the arms before one.
func (a Arms) index(arm int) int { return bits.OnesCount64(uint64(a & (1<<arm - 1))) }

// Or returns the paths that are in either set.
func (s *State) Or(a, b Paths) Paths { return s.combine(a, b, AllPaths) }

// And returns the paths that are in both sets.
func (s *State) And(a, b Paths) Paths { return s.combine(a, b, NoPaths) }

func (s *State) combine(a, b, decisive Paths) Paths {
	switch {
	case a == decisive || b == decisive:
		return decisive
	case a <= AllPaths || b <= AllPaths || a == b:
		return max(a, b)
	}
	s.Steps++
	return s.proof.add(node{decisive: decisive}, a, b)
}

// Some returns the first set that the test finds for an item.
func Some[T any](items []T, test func(T) Paths) Paths {
	for _, item := range items {
		if paths := test(item); paths != NoPaths {
			return paths
		}
	}
	return NoPaths
}

// Each returns the paths on which the test holds for all the items.
func Each[T any](s *State, items []T, test func(T) Paths) Paths {
	paths := AllPaths
	for i := 0; i < len(items) && paths != NoPaths; i++ {
		paths = s.And(paths, test(items[i]))
	}
	return paths
}

// taking returns the paths on which a join takes one of the arms.
func (s *State) taking(j *Join, arms Arms) Paths {
	return s.byArm(j, func(arm int) Paths { return PathsIf(arms&(1<<arm) != 0) })
}

// byArm returns the set that is, on each live arm of a join, what the function gives for that arm.
func (s *State) byArm(j *Join, set func(arm int) Paths) Paths {
	live := s.choicesOf(j).live
	if !s.spend() {
		return AllPaths
	}
	children := make([]Paths, 0, 8)
	for arm := range live.All {
		children = append(children, set(arm))
	}
	if !slices.ContainsFunc(children, func(child Paths) bool { return child != children[0] }) {
		return children[0]
	}
	return s.proof.add(node{join: j}, children...)
}
