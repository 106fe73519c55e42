package tools

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// ReadonlyToolWrites reports that a tool that is declared read-only reaches a write.
func ReadonlyToolWrites() checker.Rule {
	return checker.Rule{
		Name: "readonly-tool-writes", Severity: finding.Error,
		Summary: "a tool that is declared read-only reaches a write",
		Watch: func(p *checker.Pass) {
			if !p.IsTool() || !p.Entry.Tool.ReadOnly {
				return
			}
			for s, r := range p.ToolWrites {
				added := p.AddPath(s.Site, "", "runs the statement", checker.Diagnosis{
					Message: fmt.Sprintf("%s is declared read-only, but reaches %s", p.EntryName(), checker.Action(r.Ref)),
					Advice:  "Move the write to a tool of its own or drop readOnlyHint. If the table only records calls, list it under audit_tables.",
				})
				if added == nil {
					continue
				}
				if p.Attach(added, r); !added.Hidden() {
					return
				}
			}
		},
	}
}
