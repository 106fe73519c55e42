package boundary

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// PrivilegedPath reports that an entry point reaches a privileged function or connection with no operator test.
func PrivilegedPath() checker.Rule {
	return checker.Rule{
		Name: "privileged-path", Severity: finding.Error,
		Summary: "an entry point reaches a privileged function or connection with no operator test",
		Watch: func(p *checker.Pass) {
			if p.Entry == nil || !p.Directives.HasMarks() {
				return
			}
			for _, event := range p.NewEvents() {
				name, statement := privilegeUsed(p, event)
				if name == "" || p.IsPublic() && (statement == nil || len(statement.Variants) == 0 || !statement.Variants[0].Writes()) {
					continue
				}
				p.At(event)
				doubts, stands := p.UnlessOperator()
				if !stands {
					continue
				}
				added := p.AddPath(event.When().Site, "", "uses "+name, checker.Diagnosis{
					Message: fmt.Sprintf("%s is marked privileged, and is reached with no operator test", name),
					Advice:  "Use a function and a connection that are confined to the principal, or test for an operator first.",
				})
				if added == nil {
					continue
				}
				if added.Doubts = doubts; statement != nil {
					if r, ok := checker.FirstOwned(statement); ok {
						p.Attach(added, r)
					}
				}
			}
		},
	}
}

// privilegeUsed names the privileged function or connection that an event uses, if any. Finding the
// caller by a credential has to look at every tenant, and so does not count.
func privilegeUsed(p *checker.Pass, event trace.Event) (string, *trace.Statement) {
	switch e := event.(type) {
	case *trace.Privileged:
		if !onlyLooksUpCredential(p, e) {
			return e.Name, nil
		}
	case *trace.Statement:
		if e.OnlyPrepared || p.Prover.IsCredentialLookup(e.Execution) {
			break
		}
		if name := p.Privilege(e.Site); name != "" {
			return name, e
		}
		return p.Privilege(e.Prepared), e
	}
	return "", nil
}

// onlyLooksUpCredential reports whether a call runs statements, all of which are credential lookups.
func onlyLooksUpCredential(p *checker.Pass, call *trace.Privileged) (only bool) {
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
