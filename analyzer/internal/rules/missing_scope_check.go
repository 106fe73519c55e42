package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

func missingScopeCheck() Rule {
	// tested marks the servers on which some tool tests a scope.
	tested := map[int]bool{}
	return Rule{
		Name: "missing-scope-check", Severity: finding.Warning,
		Summary: "a tool writes with no scope or permission test, though other tools of its server have one",
		watch: func(p *pass) {
			// Where an annotation chooses the test, that is the fault to report.
			if !p.isTool() || len(p.Entry.Tool.HintTests) > 0 {
				return
			}
			server := p.Entry.Tool.Server
			tested[server] = tested[server] || p.testsPermission()
			for s, r := range p.toolWrites {
				if p.at(s); p.Prover.Permitted() || p.Entry.Tool.ReadOnly {
					return
				}
				if added := p.addPath(s.Site, "", "runs the statement", diagnosis{
					fmt.Sprintf("%s reaches %s with no scope or permission test, though other tools have one", p.entryName(), action(r.Ref)),
					"Test the caller's scope before the write: in the handler, in a wrapper at registration or in middleware.",
				}); added != nil {
					p.attach(added, r)
					added.holds = func() bool { return tested[server] }
				}
				return
			}
		},
	}
}

// testsPermission reports whether the entry point plainly tests a scope or permission of the principal.
func (p *pass) testsPermission() bool {
	for _, event := range p.Events {
		switch e := event.(type) {
		case *trace.Branch:
			if p.at(e); e.Condition.Has&flow.FromPrincipal != 0 && slices.ContainsFunc(p.Prover.Names(e.Condition), authz.NamesPermission) {
				return true
			}
		case *trace.Unfollowed:
			if e.Unresolved && (e.Remote || flow.NewList(e.Args...).Has&flow.FromPrincipal != 0) && isPermissionTest(e.Name) {
				return true
			}
		}
	}
	return false
}
