package rules

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/trace"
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
				if p.at(s); p.Ledger.Permitted() || p.Entry.Tool.ReadOnly {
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

// testsPermission reports whether some statement of the entry point comes after a permission test.
func (p *pass) testsPermission() bool {
	for s := range trace.Each[*trace.Statement](p.Events[p.Entry.Own:]) {
		if p.at(s); p.Ledger.Permitted() {
			return true
		}
	}
	return false
}
