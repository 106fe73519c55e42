package budget

import "testing"

func TestEveryBoundHasASizeThatScales(t *testing.T) {
	usual, large := Budget{}, Budget{Scale: 10}
	for bound := range bounds {
		if size := usual.Of(bound); size <= 0 || large.Of(bound) != 10*size {
			t.Errorf("bound %d is %d, and %d at ten times", bound, size, large.Of(bound))
		}
	}
}

func TestCutsSeesOnlyItsOwnBound(t *testing.T) {
	var b Budget
	within := func() { b.Allows(Forms, b.Of(Forms)) }
	past := func() { b.Allows(Forms, b.Of(Forms)+1) }
	if b.Cuts(within, Forms) || !b.Cuts(past, Forms) || b.Cuts(past, Walk) || b.Cuts(within, Forms) {
		t.Error("work is cut exactly when it goes past the bound that is asked about")
	}
}
