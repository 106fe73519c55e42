package flow

import "math"

// ChangesMemory runs some work, and reports whether it has changed anything but the variables that it made.
func (s *State) ChangesMemory(work func()) bool {
	start, outer := s.Tick(), s.oldestChanged
	s.oldestChanged = math.MaxInt64
	work()
	changes := s.oldestChanged < start.id
	s.oldestChanged = min(s.oldestChanged, outer)
	return changes
}

// changed is told of each place that is written. What is no variable of the program's may be of any age.
func (s *State) changed(place *Value) {
	if place.Kind == Object {
		s.oldestChanged = min(s.oldestChanged, place.Int)
	} else {
		s.oldestChanged = 0
	}
}
