package main

import (
	"strings"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

// toolScenarios are the faults in what a tool allows and in what it says.
var toolScenarios = []scenario{
	{
		rule: "readonly-tool-writes", at: "(*server).tryJob",
		story: "A tool that runs a job is labelled read-only, so a token for reading can run it.",
		play: func(t *take) bool {
			t.call(stage.Ana.Scoped(desk.Read), "try_job", stage.Args{"id": "acme-sync"})
			return t.changed("jobs acme-sync", "runs")
		},
	},
	{
		rule: "annotation-as-permission", at: "(*server).admit",
		story: "readOnlyHint waives the scope test, so a token that was only for signing in reads tickets.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ben.Scoped("openid"), "get_ticket", stage.Args{"id": "B1"}))
		},
	},
	{
		rule: "missing-scope-check", at: "(*server).closeTicket",
		story: "One tool was registered without the wrapper that tests scopes.",
		play: func(t *take) bool {
			reader, args := stage.Ana.Scoped(desk.Read), stage.Args{"id": "A1"}
			decline := func(scopes []string) stage.Decision {
				t.say("ana is asked to grant %s, and declines", strings.Join(scopes, " "))
				return stage.Declined
			}
			var stepUp stage.StepUp
			if wider, ok := stepUp.Widen(reader, "close_ticket", t.call(reader, "close_ticket", args), decline); ok {
				t.call(wider, "close_ticket", args)
			}
			return t.changed("tickets A1", "status")
		},
	},
	{
		rule: "privileged-path", at: "(*server).reviewBacklog",
		story: "A tool for operators reads every workspace, and never asks if the caller is one.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ana, "review_backlog", nil))
		},
	},
	{
		rule: "private-column", at: "(*server).summarizeTicket",
		story: "The ticket is Ana's, but the note that the staff keep on it is not for her.",
		play: func(t *take) bool {
			answer := t.call(stage.Ana, "summarize_ticket", stage.Args{"id": "A1"})
			return strings.Contains(answer.Text, t.rows["tickets A1"]["internal_note"])
		},
	},
	{
		rule: "existence-leak", at: "(*server).getJob",
		story: "A foreign job and a missing one get different refusals, so Ana learns which IDs are real.",
		play: func(t *take) bool {
			foreign := t.call(stage.Ana, "get_job", stage.Args{"id": "birch-pay"})
			missing := t.call(stage.Ana, "get_job", stage.Args{"id": "birch-tax"})
			return foreign.Text != missing.Text
		},
	},
}
