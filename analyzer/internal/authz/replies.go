package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// reply is attached to what another server has answered, when it was told of both a key and the principal or its credential.
type reply struct {
	interp.Site
	question *flow.Value
}

func (reply) IsModel() {}

// Asked is told of an answer from another server, and of what it was sent.
func (p *Prover) Asked(at interp.Site, answer *flow.Value, sent []*flow.Value) {
	question := flow.NewList(sent...)
	isKey := func(v *flow.Value) bool { return isForeignToPrincipal(v) && !credentials.IsCarried(v) }
	if (p.MayIdentify(question) || p.Holds(question, credentials.IsCarried)) && p.Holds(question, isKey) {
		p.Attach(answer, reply{at, question})
		p.hasReplies = true
	}
}

// replyTest records a test of such an answer, which may be a policy service's verdict. That the request
// merely went through is none.
func (p *Prover) replyTest(condition *flow.Value) {
	if !p.hasReplies {
		return
	}
	// Many parts of one answer may meet in a condition, and each record walks all that was sent.
	var tested []reply
	p.Search(condition, flow.FromPrincipal|flow.FromCaller, func(v *flow.Value) bool {
		for whole := v; whole != nil; whole = whole.Parent() {
			for model := range whole.Attachments {
				if r, ok := model.(reply); ok && !slices.Contains(tested, r) {
					tested = append(tested, r)
					p.recordThrough(Fact{Kind: Authorized, Site: r.Site, condition: p.Flag(), Doubt: p.doubtAt(causes.Reply, r.Site)}, r.question)
				}
			}
		}
		return v.Source == 0
	})
}
