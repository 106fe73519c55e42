package flow

import "slices"

// Paths is a set of the paths that lead to the present point. It is a decision diagram over joins, with
// the latest at the top, and is valid only within the call of Always that made it.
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

// diagram holds the nodes of Paths. Equal sets share one node.
type diagram struct {
	nodes []decision
	// children holds each node's sets, one for each live arm of its join.
	children []Paths
	// latest has the last node of each hash, and combined the last operation. Most proofs are tiny and
	// a few are huge, and a map is slow to clear for the one and to grow for the other.
	latest   []Paths
	combined [1 << hashBits]outcome
	// number counts the proofs.
	number int32
}

const hashBits = 14

func mix(hash uint64, p Paths) uint64 { return (hash + uint64(p) + 1) * 0x9e3779b97f4a7c15 }

func slot(hash uint64) uint16 { return uint16(hash >> (64 - hashBits)) }

// outcome is the result of an operation in the proof of that number.
type outcome struct {
	operation
	number int32
	result Paths
}

type decision struct {
	join         *Join
	first, count int32
	// next is an earlier node with the same hash.
	next Paths
	hash uint32
}

// operation is a union or an intersection, told apart by the constant that decides it.
type operation struct{ a, b, decisive Paths }

func (d *diagram) reset() {
	for _, n := range d.nodes {
		*d.bucket(n.hash) = NoPaths
	}
	if d.latest == nil {
		d.latest = make([]Paths, 1<<hashBits)
	}
	d.latest = d.latest[:1<<hashBits]
	d.nodes, d.children, d.number = append(d.nodes[:0], decision{}, decision{}), d.children[:0], d.number+1
}

func (d *diagram) bucket(hash uint32) *Paths { return &d.latest[int(hash)&(len(d.latest)-1)] }

// grow keeps the chains of nodes short, so that a step costs the same in a proof of any size.
func (d *diagram) grow() {
	d.latest = make([]Paths, 4*len(d.latest))
	for p := AllPaths + 1; int(p) < len(d.nodes); p++ {
		latest := d.bucket(d.nodes[p].hash)
		d.nodes[p].next, *latest = *latest, p
	}
}

func (d *diagram) childrenOf(p Paths) []Paths {
	n := d.nodes[p]
	return d.children[n.first : n.first+n.count]
}

// node returns the set that is children[i] on the join's ith live arm. They depend only on earlier joins.
func (d *diagram) node(j *Join, children []Paths) Paths {
	hash, differ := uint64(j.id), false
	for _, child := range children {
		hash, differ = mix(hash, child), differ || child != children[0]
	}
	if !differ {
		return children[0]
	}
	if len(d.nodes) > len(d.latest) {
		d.grow()
	}
	latest := d.bucket(uint32(hash >> 32))
	for p := *latest; p != NoPaths; p = d.nodes[p].next {
		if d.nodes[p].join == j && slices.Equal(d.childrenOf(p), children) {
			return p
		}
	}
	d.nodes = append(d.nodes, decision{j, int32(len(d.children)), int32(len(children)), *latest, uint32(hash >> 32)})
	d.children = append(d.children, children...)
	*latest = Paths(len(d.nodes) - 1)
	return *latest
}

// on returns what is left of a set once the join, which is no earlier than its top, takes its ith live arm.
func (d *diagram) on(p Paths, j *Join, i int) Paths {
	if d.nodes[p].join != j {
		return p
	}
	return d.childrenOf(p)[i]
}

// top returns the set whose join is the later, of two that are not both constant.
func (d *diagram) top(a, b Paths) decision {
	if x, y := d.nodes[a], d.nodes[b]; y.join == nil || x.join != nil && x.join.id > y.join.id {
		return x
	}
	return d.nodes[b]
}

// Or returns the paths that are in either set.
func (s *State) Or(a, b Paths) Paths { return s.combine(operation{a, b, AllPaths}) }

// And returns the paths that are in both sets.
func (s *State) And(a, b Paths) Paths { return s.combine(operation{a, b, NoPaths}) }

func (s *State) combine(op operation) Paths {
	switch op.a, op.b = min(op.a, op.b), max(op.a, op.b); {
	case op.a == op.decisive || op.b == op.decisive:
		return op.decisive
	case op.a <= AllPaths || op.a == op.b:
		return op.b
	}
	d := &s.proof.diagram
	known := &d.combined[slot(mix(mix(uint64(op.decisive)<<32, op.a), op.b))]
	if known.operation == op && known.number == d.number {
		return known.result
	}
	if !s.spend() {
		return NoPaths
	}
	top := d.top(op.a, op.b)
	children := make([]Paths, 0, 8)
	for i := range int(top.count) {
		children = append(children, s.combine(operation{d.on(op.a, top.join, i), d.on(op.b, top.join, i), op.decisive}))
	}
	*known = outcome{op, d.number, d.node(top.join, children)}
	return known.result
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
	d, live := &s.proof.diagram, s.choicesOf(j).live
	if !s.spend() {
		return AllPaths
	}
	children, ordered := make([]Paths, 0, 8), true
	for arm := range live.All {
		child := set(arm)
		children, ordered = append(children, child), ordered && (child <= AllPaths || d.nodes[child].join.id < j.id)
	}
	if ordered {
		return d.node(j, children)
	}
	paths := NoPaths
	for i, child := range children {
		only := make([]Paths, len(children))
		only[i] = AllPaths
		paths = s.Or(paths, s.And(d.node(j, only), child))
	}
	return paths
}
