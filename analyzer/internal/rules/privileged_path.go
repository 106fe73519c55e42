package rules

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

func privilegedPath() Rule {
	return Rule{
		Name: "privileged-path", Severity: finding.Error,
		Summary: "an entry point reaches a privileged function or connection with no administrator test",
		watch: func(p *pass) {
			if p.Entry == nil || !p.Directives.HasMarks() {
				return
			}
			for _, event := range p.fresh() {
				name, statement := p.privilegeUsed(event)
				if p.at(event); name == "" || p.Prover.Administrator() {
					continue
				}
				if p.isPublic() && (statement == nil || len(statement.Variants) == 0 || !statement.Variants[0].Writes()) {
					continue
				}
				added := p.addPath(event.When().Site, "", "uses "+name, diagnosis{
					fmt.Sprintf("%s is marked privileged, and is reached with no administrator test", name),
					"Use a function and a connection that are confined to the principal, or test for an administrator of the installation first.",
				})
				if added != nil && statement != nil {
					if r, ok := firstOwned(statement); ok {
						p.attach(added, r)
					}
				}
			}
		},
	}
}

// privilegeUsed names the privileged function or connection that an event uses, if any. Finding the
// caller by a credential has to look at every tenant, and so does not count.
func (p *pass) privilegeUsed(event trace.Event) (string, *trace.Statement) {
	switch e := event.(type) {
	case *trace.Privileged:
		if !p.onlyLooksUpCredential(e) {
			return e.Name, nil
		}
	case *trace.Statement:
		if e.OnlyPrepared || p.Prover.IsCredentialLookup(e.Execution) {
			break
		}
		if name := p.privilege(e.Site); name != "" {
			return name, e
		}
		return p.privilege(e.Prepared), e
	}
	return "", nil
}

// onlyLooksUpCredential reports whether a call runs statements, all of which are credential lookups.
func (p *pass) onlyLooksUpCredential(call *trace.Privileged) (only bool) {
	for s := range trace.Each[*trace.Statement](p.Events) {
		for site := range s.Site.Stack {
			if site != call.Site {
				continue
			}
			if only = p.Prover.IsCredentialLookup(s.Execution); !only {
				return false
			}
		}
	}
	return only
}
