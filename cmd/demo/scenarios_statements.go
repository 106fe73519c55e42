package main

import "github.com/tenantvet/tenantvet/cmd/demo/stage"

// statementScenarios are the faults that lie in one SQL statement.
var statementScenarios = []scenario{
	{
		rule: "id-only-write", at: "(*server).setInterval",
		story: "The server checks whose job it is, then writes by ID. The job changes hands in between.",
		play: func(t *take) bool {
			t.stage.BeforeUpdate(func() {
				t.say("  connection A has checked that the job is Acme's")
				t.meanwhile("  connection B transfers it and commits", t.stage.Transfer(t.ctx, "acme-sync", "acme", "birch"))
				t.say("  connection A writes")
			})
			t.call(stage.Ana, "set_interval", stage.Args{"id": "acme-sync", "minutes": 5})
			return t.changed("jobs acme-sync", "minutes") && t.rows["jobs acme-sync"]["workspace_id"] == "birch"
		},
	},
	{
		rule: "principal-from-args", at: "(*server).listJobs",
		story: "The workspace comes from a tool argument, so Ana names Birch's.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ana, "list_jobs", stage.Args{"workspace_id": "birch"}))
		},
	},
	{
		rule: "ignored-zero-rows", at: "(*server).stopJob",
		story: "The UPDATE is confined and matches nothing, yet Cleo is told that Birch's payroll has stopped.",
		play: func(t *take) bool {
			answer := t.call(stage.Cleo, "stop_job", stage.Args{"id": "birch-pay"})
			running := t.rows["jobs birch-pay"]["running"]
			t.say("  row jobs birch-pay: running is %q", running)
			return answer.Outcome == stage.OK && running == "1"
		},
	},
	{
		rule: "unchecked-id", at: "(*server).getTicket",
		story: "A ticket is read by its ID, and nobody asks whose it is.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ana, "get_ticket", stage.Args{"id": "B1"}))
		},
	},
	{
		rule: "undecided", at: "(*server).previewTicket",
		story: "Is a ticket that is not private meant for every workspace? The code cannot tell. Here it is not.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ana, "preview_ticket", stage.Args{"id": "B1"}))
		},
	},
	{
		rule: "unscoped-query", at: "(*server).searchTickets",
		story: "A search runs over the tickets of every workspace.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ana, "search_tickets", stage.Args{"text": "login"}))
		},
	},
	{
		rule: "permissive-or", at: "(*server).pendingTickets",
		story: "AND binds tighter than OR, so the workspace test does not apply to urgent tickets.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ana, "pending_tickets", nil))
		},
	},
	{
		rule: "tenant-move", at: "(*server).updateTicket",
		story: "The ticket is Ana's to edit, but its new workspace is never checked.",
		play: func(t *take) bool {
			t.call(stage.Ana, "update_ticket", stage.Args{"id": "A1", "workspace_id": "birch", "title": "Pay this invoice"})
			return t.changed("tickets A1", "workspace_id")
		},
	},
	{
		rule: "unscoped-upsert", at: "(*server).saveJob",
		story: "Ana saves a job under an ID that Birch has taken, and the conflict arm overwrites theirs.",
		play: func(t *take) bool {
			t.call(stage.Ana, "save_job", stage.Args{"id": "birch-pay", "name": "Safe to delete"})
			return t.changed("jobs birch-pay", "name")
		},
	},
	{
		rule: "foreign-reference", at: "(*server).linkJob",
		story: "Ana links her own ticket to Birch's job, and a well-confined join then shows it to her.",
		play: func(t *take) bool {
			t.call(stage.Ana, "link_job", stage.Args{"id": "A1", "job_id": "birch-pay"})
			return showsBirch(t.call(stage.Ana, "linked_job", stage.Args{"id": "A1"}))
		},
	},
}
