package main

import "github.com/tenantvet/tenantvet/cmd/demo/stage"

// identityScenarios are the faults in who the server takes the caller for, and in what it remembers.
var identityScenarios = []scenario{
	{
		rule: "shared-cache-key", at: "(*server).listTickets",
		story: "The query is confined, but its result is cached under a key that leaves out the user.",
		play: func(t *take) bool {
			t.call(stage.Ben, "list_tickets", nil)
			return showsBirch(t.call(stage.Ana, "list_tickets", nil))
		},
	},
	{
		rule: "stale-permission-cache", at: "(*server).ticketTitles",
		story: "Each user has a cache entry of their own, and it outlives their membership.",
		play: func(t *take) bool {
			t.call(stage.Cleo, "ticket_titles", nil)
			t.meanwhile("cleo is removed from Birch", t.stage.Revoke(t.ctx, "cleo", "birch"))
			return showsBirch(t.call(stage.Cleo, "ticket_titles", nil))
		},
	},
	{
		rule: "fail-open-identity", at: "clientMay",
		story: "A client that the server has never heard of is taken for its own, and may do anything.",
		play: func(t *take) bool {
			t.call(stage.Ben.Through("quiz-app"), "stop_job", stage.Args{"id": "birch-pay"})
			return t.changed("jobs birch-pay", "running")
		},
	},
	{
		rule: "weak-token-check", at: "(*server).verifyToken",
		story: "Only the audience's host is compared, so a token that Ben gave to the wiki opens the desk.",
		play: func(t *take) bool {
			return showsBirch(t.call(stage.Ben.For("/wiki"), "get_ticket", stage.Args{"id": "B1"}))
		},
	},
}
