package checker

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// minOpenHandlers is how many handlers must show a table to strangers before that is taken for a design.
const minOpenHandlers = 3

// openTable returns the table of people's own rows that a violation reads for a caller who has not
// signed in, or "".
func (p *Pass) openTable(c *Violation) string {
	if p.Schema.HasTenants() || c.Store != nil || c.Connection || c.Ref.Access != confine.Read || !c.Sent || p.Entry.Tool != nil || p.needsSignIn() {
		return ""
	}
	return c.Cause.Ref.Table.Name
}

// needsSignIn reports whether all paths that lead here have verified a credential, or tested the principal.
// A library is taken to be served behind a sign-in, and a route not to be among middleware's exemptions.
func (p *Pass) needsSignIn() bool {
	for branch := range trace.Each[*trace.Branch](p.Events) {
		if test := Elementary(branch.Condition); p.Prover.Truth(test) == flow.Yes && p.Prover.Snapshot(test).Has&flow.FromPrincipal != 0 {
			return true
		}
	}
	return p.Prover.SurelySignedIn() || !p.HasMain || p.Entry.MaybeExempt
}

// soften makes warnings of the reads of a table that several handlers show to anyone, as a blog or a
// forum does. One such handler is more likely a slip.
func soften(reports []*Report) {
	handlers := map[string]map[finding.Place]bool{}
	for _, r := range reports {
		if r.openTable != "" {
			if handlers[r.openTable] == nil {
				handlers[r.openTable] = map[finding.Place]bool{}
			}
			handlers[r.openTable][r.Handler] = true
		}
	}
	for _, r := range reports {
		if n := len(handlers[r.openTable]); n >= minOpenHandlers {
			r.Severity, r.suspects = finding.Warning, nil
			r.Advice += fmt.Sprintf(" %d handlers show %s without a sign-in; if that is meant, mark the table as shared in the config.", n, r.openTable)
		}
	}
}
