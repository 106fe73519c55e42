package main

import "github.com/tenantvet/tenantvet/cmd/demo/stage"

// rowSecurityScenarios run on PostgreSQL, as a role that owns no table, over one pooled connection.
var rowSecurityScenarios = []scenario{
	{
		rule: "rls-not-enabled", at: "vulnerable.invoices", rowSecurity: true,
		story: "The table has the right policy, but row security was never switched on.",
		play:  inTurn("assistant", "list_invoices", "list_invoices"),
	},
	{
		rule: "rls-weak-policy", at: "vulnerable.contracts", rowSecurity: true,
		story: "A second policy was meant to admit only one client. Permissive policies add up, so it admits every row.",
		play:  inTurn("viewer", "list_contracts", "list_contracts"),
	},
	{
		rule: "rls-bypass", at: "vulnerable.open_cases", rowSecurity: true,
		story: "The table is well guarded, but a view reads it with the rights of the view's owner.",
		play:  inTurn("assistant", "open_cases", "open_cases"),
	},
	{
		rule: "rls-session-setting", at: "(*server).listArticles", rowSecurity: true,
		story: "Ben's identity is set for the session, and stays on the connection for the next caller.",
		play:  inTurn("assistant", "published_articles", "list_articles"),
	},
}

// inTurn has Ana, Ben and Ana again call through one client, and looks for Birch's rows in Ana's answers.
func inTurn(client, anasTool, bensTool string) func(*take) bool {
	return func(t *take) bool {
		first := t.call(stage.Ana.Through(client), anasTool, nil)
		t.call(stage.Ben.Through(client), bensTool, nil)
		again := t.call(stage.Ana.Through(client), anasTool, nil)
		return showsBirch(first) || showsBirch(again)
	}
}
