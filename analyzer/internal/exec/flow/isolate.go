package flow

// isolation is what Isolate needs in order to take back the state's memos.
type isolation struct {
	// memos lists those that were made inside Isolate, and isolating counts its calls that are under way.
	memos     []memo
	isolating int
	// epoch changes whenever isolated work starts or ends. A memo that is stamped with another is void.
	epoch int32
	// epochStart is when it last did, and outliving lists the earlier joins that have been given such a memo since.
	epochStart int64
	outliving  []*Join
}

// memo is the last part that was remembered in some slots, or the content of a cell at a join.
type memo struct {
	slots *slots
	join  *Join
	cell  *Cell
}

func (s *State) memoised(m memo) {
	if s.isolating > 0 {
		s.memos = append(s.memos, m)
	}
}

// Isolate runs some work and then takes back all that it did, memos included. So what comes later
// takes the same steps, and gives the same results, whether or not the work was run.
func (s *State) Isolate(work func()) {
	mark, memos := s.Mark(), len(s.memos)
	s.newEpoch()
	s.isolating++
	work()
	s.isolating--
	s.Rewind(mark)
	for i := len(s.memos) - 1; i >= memos; i-- {
		if m := s.memos[i]; m.slots == nil {
			delete(m.join.phis, m.cell)
		} else {
			last := len(m.slots.parts) - 1
			m.slots.parts[last] = part{}
			m.slots.parts = m.slots.parts[:last]
		}
	}
	clear(s.memos[memos:])
	s.memos = s.memos[:memos]
	s.newEpoch()
}

// Situation is all that the truth of a value depends on. An answer that is kept with one is void once
// isolated work starts or ends.
type Situation struct {
	at      *Point
	forcing uint64
	epoch   int32
}

// Situation returns the present one.
func (s *State) Situation() Situation { return Situation{s.At, s.forcing, s.epoch} }

// touch is told of a join that is given a memo. A void one would keep a whole request alive.
func (s *State) touch(j *Join) {
	if j.id <= s.epochStart && !j.listed {
		j.listed, s.outliving = true, append(s.outliving, j)
	}
}

func (s *State) newEpoch() {
	for _, j := range s.outliving {
		j.listed, j.memo, j.lastUnion, j.choices = false, liveMemo{}, unionMemo{}, choices{}
	}
	s.epoch, s.epochStart, s.outliving, s.proof.at = s.epoch+1, s.clock, cleared(s.outliving), nil
}
