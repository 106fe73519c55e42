package authz

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// refusedByTrigger is the claim that a trigger refuses a foreign value. All the statements that rely on one trigger
// share a doubt, though each can be answered by itself.
func (p *Prover) refusedByTrigger(e *statement.Execution, store confine.Store) flow.Paths {
	if store.Trigger == "" {
		return flow.NoPaths
	}
	d := p.doubtAt(causes.UnclearSQL, e.Supplier)
	if d.answer == unanswered {
		d = p.doubtAbout(causes.Trigger, config.TriggerPrefix+store.Trigger, Outside, e.Supplier)
	}
	return p.guess(Keyed, d, e)
}
