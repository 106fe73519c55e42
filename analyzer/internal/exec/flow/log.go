package flow

import (
	"slices"
	"sort"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
)

// Point is a place in the log, and so the state of a path.
type Point struct {
	parent *Point
	// jump is a skew-binary shortcut, which makes the search for an ancestor logarithmic.
	jump  *Point
	id    int64
	depth int32
	// join is set where paths meet. Their last common point is the parent.
	join *Join
	// narrowing is the last on the way here, or nil.
	narrowing *narrowing
}

// narrowing is the latest of the joins that some steps of a path have narrowed.
type narrowing struct {
	// id is that join's, and at is the ID of the point where they ended.
	id, at int64
	// wider is the last narrowing before them of a join that is later still.
	wider *narrowing
}

// decide records that the point has ruled out arms of the join with that ID, or of earlier ones.
func (p *Point) decide(id int64) {
	wider := p.narrowing
	for wider != nil && wider.id <= id {
		wider = wider.wider
	}
	p.narrowing = &narrowing{id, p.id, wider}
}

// lastNarrowing returns the last on the way here of the join or a later one, or nil.
func (p *Point) lastNarrowing(j *Join) *narrowing {
	n := p.narrowing
	for n != nil && n.id < j.id {
		n = n.wider
	}
	return n
}

// narrowedSince returns the ID of the latest join that has been narrowed since an ancestor, or 0.
func (p *Point) narrowedSince(base *Point) (id int64) {
	for n := p.narrowing; n != nil && n.at > base.id; n = n.wider {
		id = n.id
	}
	return id
}

// Cell is a place whose content depends on the path. Its zero value holds Zero.
type Cell struct {
	initial *Value
	writes  []write
}

type write struct {
	at    *Point
	value *Value
	// passedFrom and passedTo remember passOver.
	passedFrom, passedTo *Point
}

// State is a position in the log, with the operations that read and extend it.
type State struct {
	// ProofSteps counts the steps of all proofs, which are not among Steps.
	ProofSteps int
	// At is the current point, or nil if the current path has ended.
	At *Point
	// Started is where the present request, function or helper of the wiring set out, or nil.
	Started *Point
	// OnAssume is told of each elementary condition that a path takes to be true or false.
	OnAssume func(condition *Value, holds bool)

	// OnCondition is told of each new comparison.
	OnCondition func(condition *Value)
	Budget      budget.Budget
	// Steps measures the work that has been done, in units of about a simple instruction.
	Steps int

	clock, pausedAt int64
	// oldestChanged is when the oldest variable was made that has been changed within ChangesMemory.
	oldestChanged int64
	// trail lists the cells that were written, in order, so that Rewind can release the writes.
	trail []*Cell
	// forced lists the joins that a query has fixed to one arm for the moment.
	forced []*Join
	// retested lists the joins that were narrowed where earlier tests had left it to the path which arms remain.
	retested []retest
	// postponed lists the tests that were too large to be assumed in full.
	postponed []*postponedTest
	// unions counts the searches through masks.
	unions int64
	// forcing is a hash of the forced arms.
	forcing     uint64
	proof       proof
	enumeration *enumeration
	isolation
}

// NewState returns the state of a program that has not started.
func NewState() *State {
	root := &Point{}
	root.jump = root
	return &State{At: root}
}

func (s *State) extend(parent *Point) *Point {
	s.clock++
	p := &Point{parent: parent, jump: parent, narrowing: parent.narrowing, id: s.clock, depth: parent.depth + 1}
	if j := parent.jump; parent.depth-j.depth == j.depth-j.jump.depth {
		p.jump = j.jump
	}
	return p
}

// since returns the earliest ancestor of p, or p itself, that is no older than id.
func (p *Point) since(id int64) *Point {
	for p.parent != nil && p.parent.id >= id {
		if p.jump.id >= id {
			p = p.jump
		} else {
			p = p.parent
		}
	}
	return p
}

// IsPast reports whether the program came to the current point later than to another, on whichever path.
func (s *State) IsPast(other *Point) bool {
	p := s.At
	if s.pausedAt != 0 && p.id > s.pausedAt {
		p = p.since(s.pausedAt + 1).parent
	}
	return p.id > other.id
}

// Pause stops the program's time, so that what is assumed at an earlier point leaves that point as
// early as it was. The result returns to the present.
func (s *State) Pause() (resume func()) {
	mark := s.Mark()
	s.pausedAt = s.clock
	return func() {
		s.pausedAt = 0
		s.Rewind(mark)
	}
}

// After reports whether the point was made later than another.
func (p *Point) After(other *Point) bool { return p.id > other.id }

func commonAncestor(a, b *Point) *Point {
	for a != b {
		if a.id < b.id {
			a, b = b, a
		}
		a = a.since(b.id + 1).parent
	}
	return a
}

// Store writes a cell on the current path.
func (s *State) Store(c *Cell, v *Value) {
	s.At = s.extend(s.At)
	c.writes = append(c.writes, write{at: s.At, value: v})
	s.trail = append(s.trail, c)
}

// Written returns the point at which a cell that has been written was first written.
func (c *Cell) Written() *Point { return c.writes[0].at }

// Load reads a cell on the current path.
func (s *State) Load(c *Cell) *Value {
	if v := s.content(c, s.At); v != nil {
		return s.Resolve(v)
	}
	return Unknown()
}

// content finds the last write on the way to p. If a join hides it, the arms are searched in turn.
func (s *State) content(c *Cell, p *Point) *Value {
	for writes := writesUntil(c.writes, p); len(writes) > 0; {
		w := &writes[len(writes)-1]
		if p = p.since(w.at.id); p == w.at {
			return w.value
		}
		if p.join != nil {
			return s.merged(p.join, c)
		}
		p = passOver(writes, p.parent)
		writes = writesUntil(writes, p)
	}
	switch c.initial {
	case nil:
		return Zero
	case unborn:
		return nil
	}
	return c.initial
}

// passOver returns the latest point on the way to p that may decide a cell, whose last write was on a path that has
// left that way after p. Each of a long row of tests would otherwise look at the writes of all before it.
func passOver(writes []write, p *Point) *Point {
	last := &writes[len(writes)-1]
	if last.passedFrom != p {
		last.passedFrom, last.passedTo = p, p
		if earlier := writesUntil(writes, p); len(earlier) > 0 {
			w := &earlier[len(earlier)-1]
			if next := p.since(w.at.id); next != w.at && next.join == nil {
				last.passedTo = passOver(earlier, next.parent)
			}
		}
	}
	return last.passedTo
}

// writesUntil returns the writes that are no later than the point.
func writesUntil(writes []write, p *Point) []write {
	if n := len(writes); n == 0 || writes[n-1].at.id <= p.id {
		return writes
	}
	return writes[:sort.Search(len(writes), func(i int) bool { return writes[i].at.id > p.id })]
}

// Mark is a moment to which the state can return.
type Mark struct {
	at                          *Point
	writes, retested, postponed int
}

// Mark returns the present moment.
func (s *State) Mark() Mark { return Mark{s.At, len(s.trail), len(s.retested), len(s.postponed)} }

// Rewind returns to a mark, and releases everything that was written since.
func (s *State) Rewind(m Mark) {
	for i := len(s.trail) - 1; i >= m.writes; i-- {
		c := s.trail[i]
		last := len(c.writes) - 1
		c.writes[last] = write{}
		c.writes = c.writes[:last]
	}
	clear(s.trail[m.writes:])
	s.trail = s.trail[:m.writes]
	s.At, s.retested, s.postponed = m.at, slices.Delete(s.retested, m.retested, len(s.retested)), slices.Delete(s.postponed, m.postponed, len(s.postponed))
}
