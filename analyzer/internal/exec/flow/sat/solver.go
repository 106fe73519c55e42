// Package sat learns clauses from conflicts, as a SAT solver does. It makes no decisions of its own: its caller
// knows which few of a request's thousands of choices matter, and adds clauses only as it comes to them.
package sat

import (
	"math"
	"slices"
)

// Literal is a variable or its negation.
type Literal int32

// True always holds.
const True Literal = 0

// Not returns the opposite literal.
func (l Literal) Not() Literal { return l ^ 1 }

// Plus returns the variable that was made n after this one.
func (l Literal) Plus(n int) Literal { return l + Literal(2*n) }

// clause is where one starts in Solver.clauses, or 0 for none. Its length comes first, then the next clause that
// watches each of its first two literals, and then its literals.
type clause = Literal

const header = 3

type variable struct {
	// holds and watchers are indexed by a literal's sign.
	holds    [2]bool
	seen     bool
	watchers [2]clause
	level    int32
	reason   clause
	// blamed counts the conflicts that it has had a part in.
	blamed int32
}

type level struct {
	// start is the place of its decision on the trail.
	start int32
	stamp int32
}

// The first levels of the assignment. Each decision starts another.
const (
	// certain is what follows from the clauses, and supposed what does with the suppositions.
	certain = iota
	supposed
)

// Solver holds clauses, and an assignment that breaks none of them. It answers a series of questions
// about the same clauses, and keeps what it learns. It must be Reset before use.
type Solver struct {
	// Steps counts the clauses that have been looked at.
	Steps int
	// Refuted says that no assignment satisfies the clauses and the suppositions.
	Refuted bool

	// contradictory says that none satisfies the clauses alone.
	contradictory bool
	// supposing stands for all the suppositions in a learned clause.
	supposing Literal
	variables []variable
	clauses   []Literal
	// trail lists the literals that hold, oldest first. What follows from the first propagated is known.
	trail      []Literal
	propagated int
	levels     []level
	stamps     int32
	learned    []Literal
	// lessons are the clauses that have been learned since Forget.
	lessons []clause
}

// Reset drops all variables and clauses.
func (s *Solver) Reset() {
	s.variables, s.clauses = append(s.variables[:0], variable{holds: [2]bool{true}}), append(s.clauses[:0], 0)
	s.trail, s.propagated, s.contradictory, s.supposing = s.trail[:0], 0, false, True.Not()
	s.levels = append(s.levels[:0], level{stamp: -1})
	s.Forget()
}

// Forget drops the suppositions and the decisions.
func (s *Solver) Forget() {
	s.refute()
	s.lessons = s.lessons[:0]
	s.Add(s.supposing.Not())
	if s.Refuted = s.contradictory; !s.Refuted {
		s.supposing = s.NewVariables(1)
		s.Decide(s.supposing)
	}
}

func (s *Solver) refute() {
	s.backtrack(certain)
	s.Refuted, s.contradictory = true, s.contradictory || s.propagate() != 0
}

// Suppose requires a literal to hold until Forget. That may take decisions back.
func (s *Solver) Suppose(l Literal) {
	if !s.Refuted {
		s.resolve(s.fix(l, supposed))
	}
}

// fix makes a literal hold from one of the first levels on. The decisions that do not clash with it stay.
func (s *Solver) fix(l Literal, level int32) (conflict clause) {
	v := s.of(l)
	if s.Fails(l) && v.level > supposed {
		s.backtrack(v.level - 1)
	} else if s.Fails(l) {
		if s.refute(); level == supposed {
			return 0
		}
	}
	if s.Fails(l) {
		s.contradictory = true
		return 0
	}
	if !s.Holds(l) {
		s.assign(l, 0)
	}
	v.level = min(v.level, level)
	return s.propagate()
}

// NewVariables makes n variables, and returns the first.
func (s *Solver) NewVariables(n int) Literal {
	s.variables = append(s.variables, make([]variable, n)...)
	return Literal(2 * (len(s.variables) - n))
}

func (s *Solver) of(l Literal) *variable { return &s.variables[l>>1] }

// Holds reports whether a literal has been made true.
func (s *Solver) Holds(l Literal) bool { return s.of(l).holds[l&1] }

// Fails reports whether a literal has been made false.
func (s *Solver) Fails(l Literal) bool { return s.Holds(l.Not()) }

// Moment is a state of the assignment. The zero Moment never stands.
type Moment struct{ depth, stamp int32 }

// Now returns the present moment.
func (s *Solver) Now() Moment {
	return Moment{int32(len(s.levels) - 1), s.levels[len(s.levels)-1].stamp}
}

// Stands reports whether all that held at a moment still does.
func (s *Solver) Stands(m Moment) bool {
	return !s.Refuted && int(m.depth) < len(s.levels) && s.levels[m.depth].stamp == m.stamp
}

// Decide makes a literal true that does not fail. It reports false if that led to a conflict, from
// which a clause has then been learned.
func (s *Solver) Decide(l Literal) bool {
	if s.Holds(l) {
		return true
	}
	s.stamps++
	s.levels = append(s.levels, level{int32(len(s.trail)), s.stamps})
	now := s.Now()
	s.assign(l, 0)
	s.resolve(s.propagate())
	return s.Stands(now)
}

// recentLessons is how many Pursue looks at.
const recentLessons = 32

// Pursue makes a decision that the latest conflicts hinge on, and reports whether there was one to make. What is
// hard about a question lies in few of its variables, and their conflicts come sooner if they are decided first.
func (s *Solver) Pursue() bool {
	for _, c := range slices.Backward(s.lessons[max(0, len(s.lessons)-recentLessons):]) {
		if s.Steps++; s.Refuted || slices.ContainsFunc(s.literals(c), s.Holds) {
			continue
		}
		best := True
		for _, l := range s.literals(c) {
			if !s.Fails(l) && s.of(l).blamed > s.of(best).blamed {
				best = l
			}
		}
		s.Decide(best)
		return best != True
	}
	return false
}

// Add requires one of the literals to hold. That may take decisions back.
func (s *Solver) Add(literals ...Literal) {
	s.Steps++
	kept := s.learned[:0]
	for _, l := range literals {
		switch settled := s.of(l).level == certain; {
		case s.contradictory || settled && s.Holds(l):
			return
		case (!settled || !s.Fails(l)) && !slices.Contains(kept, l):
			kept = append(kept, l)
		}
	}
	if s.learned = kept; len(kept) == 0 {
		s.Refuted, s.contradictory = true, true
		return
	}
	s.resolve(s.impose(kept))
}

// impose stores a clause and draws its consequences. It returns a clause that they break, if any.
func (s *Solver) impose(literals []Literal) (conflict clause) {
	if len(literals) == 1 {
		return s.fix(literals[0], certain)
	}
	switch c := s.store(literals); {
	case s.Fails(literals[0]):
		return c
	case !s.Holds(literals[0]) && s.Fails(literals[1]):
		s.assign(literals[0], c)
	}
	return s.propagate()
}

// store has a clause watch the two literals that would fail last, and puts those first.
func (s *Solver) store(literals []Literal) clause {
	for watch := range 2 {
		for i := watch + 1; i < len(literals); i++ {
			if s.failsAt(literals[i]) > s.failsAt(literals[watch]) {
				literals[i], literals[watch] = literals[watch], literals[i]
			}
		}
	}
	c := clause(len(s.clauses))
	s.clauses = append(s.clauses, Literal(len(literals)), *s.watchers(literals[0]), *s.watchers(literals[1]))
	s.clauses = append(s.clauses, literals...)
	*s.watchers(literals[0]), *s.watchers(literals[1]) = c, c
	return c
}

func (s *Solver) failsAt(l Literal) int32 {
	if !s.Fails(l) {
		return math.MaxInt32
	}
	return s.of(l).level
}

func (s *Solver) watchers(l Literal) *clause { return &s.of(l).watchers[l&1] }

func (s *Solver) literals(c clause) []Literal { return s.clauses[c+header : c+header+s.clauses[c]] }

func (s *Solver) assign(l Literal, reason clause) {
	v := s.of(l)
	v.holds[l&1], v.level, v.reason = true, int32(len(s.levels)-1), reason
	s.trail = append(s.trail, l)
}

// propagate makes true each literal that is the last hope of a clause. It returns a clause that has none, if any.
func (s *Solver) propagate() (conflict clause) {
	for ; s.propagated < len(s.trail); s.propagated++ {
		failed := s.trail[s.propagated].Not()
		for link := s.watchers(failed); *link != 0; {
			s.Steps++
			c := *link
			literals, next := s.literals(c), s.clauses[c+1:c+header]
			if literals[0] == failed {
				literals[0], literals[1], next[0], next[1] = literals[1], literals[0], next[1], next[0]
			}
			if !s.Holds(literals[0]) {
				if i := 2 + slices.IndexFunc(literals[2:], func(l Literal) bool { return !s.Fails(l) }); i >= 2 {
					literals[1], literals[i] = literals[i], literals[1]
					*link, next[1], *s.watchers(literals[1]) = next[1], *s.watchers(literals[1]), c
					continue
				}
				if s.Fails(literals[0]) {
					return c
				}
				s.assign(literals[0], c)
			}
			link = &next[1]
		}
	}
	return 0
}

// resolve learns from conflicts until the assignment has none.
func (s *Solver) resolve(conflict clause) {
	for conflict != 0 {
		latest := s.latest(s.literals(conflict))
		if latest <= supposed {
			s.contradictory = s.contradictory || latest == certain
			s.refute()
			return
		}
		s.backtrack(latest)
		learned := s.analyse(conflict)
		s.backtrack(max(s.latest(learned[1:]), supposed))
		if len(learned) > 1 {
			s.lessons = append(s.lessons, clause(len(s.clauses)))
		}
		conflict = s.impose(learned)
	}
}

func (s *Solver) latest(literals []Literal) (level int32) {
	for _, l := range literals {
		level = max(level, s.of(l).level)
	}
	return level
}

// analyse returns a clause that follows from a conflict. Only its first literal has failed at the present level.
func (s *Solver) analyse(conflict clause) []Literal {
	learned, open, at, present := append(s.learned[:0], True), 0, len(s.trail), int32(len(s.levels)-1)
	for causes := s.literals(conflict); ; {
		for _, l := range causes {
			if s.of(l).level == supposed {
				l = s.supposing.Not()
			}
			if v := s.of(l); !v.seen && v.level > certain {
				if v.seen, v.blamed = true, v.blamed+1; v.level == present {
					open++
				} else {
					learned = append(learned, l)
				}
			}
		}
		for at--; !s.of(s.trail[at]).seen; at-- {
		}
		s.Steps++
		last := s.of(s.trail[at])
		if last.seen, open = false, open-1; open == 0 {
			break
		}
		causes = s.literals(last.reason)[1:]
	}
	for _, l := range learned[1:] {
		s.of(l).seen = false
	}
	learned[0], s.learned = s.trail[at].Not(), learned
	return learned
}

// backtrack takes back the decisions after a level.
func (s *Solver) backtrack(to int32) {
	if int(to) == len(s.levels)-1 {
		return
	}
	start := int(s.levels[to+1].start)
	kept := s.trail[:start]
	for _, l := range s.trail[start:] {
		if v := s.of(l); v.level <= to {
			kept = append(kept, l)
		} else {
			v.holds = [2]bool{}
		}
	}
	s.trail, s.propagated, s.levels = kept, min(s.propagated, start), s.levels[:to+1]
}
