package flow

import "testing"

// A pointer that is nil on one of very many paths is tested against nil. No proof may fail on that path.
func TestATestTooLargeToAssumeStillRulesPathsOut(t *testing.T) {
	s := NewState()
	pointer := Zero
	for range 300 {
		pointer = s.Fork(2).Choose(pointer, Unknown())
	}
	if !s.Assume(pointer, true) || len(s.postponed) != 1 {
		t.Fatalf("%d tests were postponed", len(s.postponed))
	}
	holds, exhausted := s.Always(Effort{Steps: 1_000_000}, func() Paths {
		return s.Where(pointer, func(v *Value) Paths { return PathsIf(v != Zero) })
	}, nil)
	if !holds || exhausted {
		t.Errorf("holds is %t and exhausted is %t", holds, exhausted)
	}
}
