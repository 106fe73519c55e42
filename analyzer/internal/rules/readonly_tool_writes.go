package rules

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

func readonlyToolWrites() Rule {
	return Rule{
		Name: "readonly-tool-writes", Severity: finding.Error,
		Summary: "a tool that is declared read-only reaches a write",
		watch: func(p *pass) {
			if !p.isTool() || !p.Entry.Tool.ReadOnly {
				return
			}
			for s, r := range p.toolWrites {
				added := p.addPath(s.Site, "", "runs the statement", diagnosis{
					fmt.Sprintf("%s is declared read-only, but reaches %s", p.entryName(), action(r.Ref)),
					"Move the write to a tool of its own or drop readOnlyHint. If the table only records calls, list it under audit_tables.",
				})
				if added == nil {
					continue
				}
				if p.attach(added, r); !added.hidden() {
					return
				}
			}
		},
	}
}
