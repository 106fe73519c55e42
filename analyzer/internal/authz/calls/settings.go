package calls

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

// The settings that say who the administrators are.

// comparedWithSetting looks for a comparison with a field of the server's that says who its administrators are.
func (a *Observer) comparedWithSetting(at interp.Site, equal *flow.Value) {
	for i, operand := range at.Instr.Args {
		if field := a.adminField(at, a.Definition(at.Frame.Func, operand)); field != "" && at.Operand(i).Has&(flow.FromPrincipal|flow.FromRow) == 0 {
			a.Prover.MayPromote(at, a.settingBehind(field, at.Operand(i)), equal)
		}
	}
}

// adminField returns the qualified name of the field that an instruction loads, if it is named for administrators.
func (a *Observer) adminField(at interp.Site, load *ir.Instr) string {
	if load == nil || load.Op != ir.Load {
		return ""
	}
	field := a.Definition(at.Frame.Func, load.Args[0])
	if field == nil || field.Op != ir.FieldAddr {
		return ""
	}
	if !namesAdmins(field.Name) {
		// A section of the settings may have the name, as in config.Admin.Role.
		section := a.Definition(at.Frame.Func, field.Args[0])
		if section == nil || section.Op != ir.FieldAddr || !namesAdmins(section.Name) {
			return ""
		}
	}
	return at.Frame.Type(field.Of).Base().Name + "." + field.Name
}

func namesAdmins(name string) bool {
	return conventions.Admin.Matches(name) || conventions.Operator.Matches(name)
}

// adminSetting is attached to text that start-up has read from such a field, which it names.
type adminSetting string

func (adminSetting) IsModel() {}

func (a *Observer) settingRead(at interp.Site, text *flow.Value) {
	if field := a.adminField(at, at.Instr); field != "" && !text.Carries(adminSetting(field)) {
		a.Attach(text, adminSetting(field))
	}
}

// settingBehind returns the field that another was copied from, so that all the copies share a question.
// One that has an answer of its own stands for itself.
func (a *Observer) settingBehind(field string, text *flow.Value) string {
	if a.Directives.On(directive.Operator, field) == nil && a.Directives.On(directive.NoCheck, field) == nil {
		for model := range text.Attachments {
			if first, ok := model.(adminSetting); ok {
				return string(first)
			}
		}
	}
	return field
}

// adminList is attached to a list that has been read from such a field, which it names.
type adminList string

func (adminList) IsModel() {}
