package replay

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// Exposure says what stands between a caller and the fault of a statement. A replay cannot show that:
// any write by ID alone changes a foreign row, if it is given that row's key.
type Exposure string

// The exposures.
const (
	// Reachable says that an entry point leads to the fault with no check on the way.
	Reachable Exposure = "reachable"
	// Undecided says that none is known to, and that one hangs on a question.
	Undecided Exposure = "undecided"
	// Checked says that every entry point checks first, so that the statement is dangerous only if a check goes stale.
	Checked Exposure = "checked"
	// Unreached says that no entry point was seen to run the statement.
	Unreached Exposure = "unreached"
	// Confined says that the statement keeps to the caller's rows, and only hides that it missed.
	Confined Exposure = "confined"
)

// exposures is in order of urgency.
var exposures = []Exposure{Reachable, Undecided, Checked, Unreached, Confined}

var exposureWords = map[Exposure]string{
	Reachable: "reached unchecked by a route",
	Undecided: "behind a check that is in question",
	Checked:   "dangerous only if a check goes stale",
	Unreached: "not reached by any known route",
	Confined:  "confined, but silent about a miss",
}

func exposureOf(f finding.Finding) (Exposure, []string) {
	switch {
	case f.Claim == nil:
		return "", nil
	case f.Claim.Kind == finding.Misses:
		return Confined, nil
	case f.Entry != "":
		return Reachable, []string{f.Entry}
	case f.Repair == nil:
		return "", nil
	}
	switch routes := f.Repair.Routes; {
	case len(routes.Unchecked) > 0:
		return Reachable, routes.Unchecked
	case len(routes.Undecided) > 0:
		return Undecided, routes.Undecided
	case len(routes.Checked) > 0:
		return Checked, routes.Checked
	}
	return Unreached, nil
}

// Compare orders proofs by their exposure, the most urgent first.
func Compare(a, b Proof) int {
	rank := func(p Proof) int {
		if p.Exposure == "" {
			return len(exposures)
		}
		return slices.Index(exposures, p.Exposure)
	}
	return rank(a) - rank(b)
}

// Summary counts proofs by outcome, and those that are reproduced by exposure.
type Summary struct {
	Reproduced    map[Exposure]int `json:"reproduced"`
	NotReproduced int              `json:"not_reproduced"`
	Unsupported   int              `json:"unsupported"`
}

// NewSummary returns a summary that has a count of 0 for each exposure.
func NewSummary() Summary {
	s := Summary{Reproduced: map[Exposure]int{}}
	for _, exposure := range exposures {
		s.Reproduced[exposure] = 0
	}
	return s
}

// Add counts a proof.
func (s *Summary) Add(p Proof) {
	switch p.Outcome {
	case Reproduced:
		s.Reproduced[p.Exposure]++
	case NotReproduced:
		s.NotReproduced++
	default:
		s.Unsupported++
	}
}

// Text has a line of totals, and one for each exposure that occurs. That none is reachable is said too.
func (s *Summary) Text() string {
	reproduced, lines := 0, ""
	for _, n := range s.Reproduced {
		reproduced += n
	}
	for _, exposure := range exposures {
		if n := s.Reproduced[exposure]; n > 0 || exposure == Reachable && reproduced > 0 {
			lines += fmt.Sprintf("  %d reproduced and %s\n", n, exposureWords[exposure])
		}
	}
	return fmt.Sprintf("%s: %d reproduced, %d not reproduced, %d unsupported.\n%s",
		naming.Count(reproduced+s.NotReproduced+s.Unsupported, "finding"), reproduced, s.NotReproduced, s.Unsupported, lines)
}
