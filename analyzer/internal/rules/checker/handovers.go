package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
)

// searchHandovers looks in what unknown code is given for the reads that nothing else has shown to be used.
// Each is a question, unless the user has said that the call sends.
func (s *leakSearch) searchHandovers() {
	for read := range s.doubted {
		delete(s.suspects, read)
	}
	unsearched := slices.Clone(s.Unsearched)
	for h := range trace.Each[*trace.Handover](s.NewEvents()) {
		if len(s.suspects) == 0 {
			break
		}
		before := len(s.found)
		s.search(&h.Response, h.Value)
		for _, leak := range s.found[before:] {
			leak.handedOver = true
			delete(s.suspects, leak.Execution)
			if d := s.doubtAbout(h); d != nil && !slices.ContainsFunc(leak.doubts, (*authz.Doubt).IsCutOff) {
				// Whatever would show the rows to be the caller's settles it too.
				if len(leak.doubts) > 0 {
					leak.otherwise = append(leak.otherwise, leak.doubts)
				}
				leak.doubts = []*authz.Doubt{d}
			}
		}
	}
	s.Unsearched = unsearched
}

func (s *leakSearch) doubtAbout(h *trace.Handover) *authz.Doubt {
	if h.LeftOut {
		return s.Prover.DoubtAboutProgram(causes.OutOfBudget)
	}
	return s.Prover.DoubtAboutHandover(h.Site)
}
