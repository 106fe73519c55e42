// Package wording puts doubts into words, with the lines that answer them.
package wording

import (
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

// Question is a doubt in words, with the lines that answer it.
type Question struct{ Text, Yes, No string }

// wordings take the subject's name, where they have a verb for it.
var wordings = map[causes.Cause]string{
	causes.UnfollowedCall:  "does %s check that what it is given is the caller's? Its code could not be followed",
	causes.Reply:           "does the server that is asked here check that what it is sent is the caller's?",
	causes.UnclearTest:     "does this test show that the rows are the caller's? It is not understood",
	causes.PartOfList:      "is every element that is used later checked? One that passes is enough for this loop",
	causes.UnclearSQL:      "does this statement keep to the caller's rows? Part of what picks them is not understood",
	causes.TestedColumn:    "do the statements that test %s against the caller keep to the caller's rows? It is no owner column",
	causes.Trigger:         "does %s refuse a value that names another tenant's row? Its test is not understood",
	causes.NamedReference:  "is %s rightly given the key of another table than its name suggests? It has no foreign key",
	causes.Unexplained:     "does this call keep to the caller's rows? That could be neither proved nor shown to fail",
	causes.LostValue:       "does %s return only what is the caller's own? It is given an unchecked value, and its code could not be followed",
	causes.UnsetSession:    "does row security bind the role that the program connects as? Statements rely on it where no tenant has been set, and the tables' owner bypasses it without FORCE",
	causes.UnclearPolicy:   "do the policies of row security keep every request to the caller's rows? Part of one, such as a test for a role, is not understood",
	causes.OperatorMark:    "does %s mark someone who runs the whole installation, and may reach every tenant's rows?",
	causes.PublicMark:      "does %s open a row to everyone, in every tenant?",
	causes.LoginLookup:     "may anyone act on the row that this finds by its name? No secret has been verified yet",
	causes.SignInStep:      "may anyone, without signing in, reach the rows that these routes do? They are named like steps of signing in, or as public",
	causes.InnerServer:     "can only services that you trust reach this server? None of its routes asks who is calling, though others do",
	causes.StrayCredential: "may a secret from one tenant be used in another? The row that it finds here is used with no look at its owner",
	causes.ServicePolicy:   "is the database %s only for work across all tenants, so that no request runs under it?",
	causes.Ownerless:       "may every caller change a row that has no owner?",
	causes.ServerSetting:   "is it meant that a server setting switches the check off here?",
	causes.Secret:          "is %s a secret, so that whoever knows its value may have the row?",
	causes.RandomColumn:    "is %s a secret, so that whoever knows its value may have the row?",
	causes.OpenTable:       "may everyone read the rows of %s?",
	causes.Sweep:           "is this statement meant to work on the rows of every tenant?",
	causes.GuessedOwner:    "does %s say whose a row is? The program keeps the caller's identity there",
	causes.NoOwners:        "does this service keep the data of several tenants or users apart? No owner column was found",
	causes.NoSchema:        "do the tables that have no DDL have owners? Their statements show none",
	causes.NoPrincipal:     "does this service find out who is calling? No authentication was found",
	causes.Unrouted:        "are these handlers served with no further check? Their registration was not found",
	causes.Unreached:       "do these handlers run? No path through their middleware was found to call them",
	causes.NoRoutes:        "does this server have routes? None was found",
	causes.UnreadSQL:       "does the SQL that could not be read keep to the caller's rows?",
	causes.OutOfBudget:     "is the code that was too costly to follow safe?",
	causes.Panics:          "is it sure that no request makes this function panic? What runs once it has recovered is not checked",
	causes.Sends:           "do these rows stay inside the process? They are not checked, and are given to code that could not be followed",
	causes.StrayTrigger:    "do the triggers that these statements fire keep to the caller's rows? The row that fires them does not confine what they write",
	causes.Namesakes:       "are the tables that have two different definitions each one table? What one definition guarantees is relied on for both",
}

const (
	accept     = "put //tenantvet:ignore undecided -- REASON on each, or run tenantvet baseline"
	ignoreHere = "put //tenantvet:ignore undecided -- REASON above this line"
)

// Of puts a doubt into words.
func Of(d *authz.Doubt) Question {
	q := Question{Text: strings.Replace(wordings[d.Cause], "%s", subject(d), 1)}
	if d.Part != "" && d.Part != "…" {
		q.Text = strings.Replace(q.Text, "Part of what picks them", "The condition "+strconv.Quote(d.Part), 1)
	}
	table, column := splitColumn(d.Name)
	switch q.No = declare(d, directive.NoCheck); {
	case d.Cause == causes.Secret || d.Cause == causes.RandomColumn:
		q.Yes = tableSetting(table, "secret: ["+column+"]")
	case d.Cause == causes.PublicMark && d.Name != "":
		q.Yes = tableSetting(table, "public: ["+column+"]")
	case d.Cause == causes.OpenTable:
		q.Yes = tableSetting(d.Name, "shared: true")
	case d.Cause == causes.GuessedOwner:
		q.Yes, q.No = tableSetting(table, "owner: ["+column+"]"), tableSetting(table, "global: true")
	case d.Cause == causes.UnsetSession:
		q.Yes = "add FORCE ROW LEVEL SECURITY to the tables, or " + declare(d, directive.Guard)
	case d.Cause == causes.NoOwners:
		q.Yes, q.No = setting("owner_columns: [COLUMN]"), setting("owner_columns: []")
	case d.Cause == causes.NoSchema:
		q.Yes, q.No = setting("schema: [PATH]"), tableSetting("TABLE", "global: true")
	case d.Cause == causes.NoPrincipal:
		q.Yes, q.No = "put //tenantvet:principal on the function that says who", setting("no_checks: ["+authz.Authentication+"]")
	case d.Cause == causes.Unrouted:
		q.Yes, q.No = setting("entry_points: [HANDLER]"), "put //tenantvet:guard on the handler, or "+accept
	case d.Cause == causes.SignInStep:
		q.Yes, q.No = "put //tenantvet:public -- REASON on the handler", "put //tenantvet:no-check on the handler"
	case d.Cause == causes.NoRoutes || d.Cause == causes.Unreached:
		q.Yes, q.No = setting("entry_points: [HANDLER]"), ignoreHere
	case d.Cause == causes.UnreadSQL:
		q.Yes, q.No = accept, "make the text a constant, or "+setting("sinks: [{function: NAME, sql: 0}]")
	case d.Cause == causes.Panics:
		q.Yes = ignoreHere
	case d.Cause == causes.Sends:
		q.Yes, q.No = "put //tenantvet:ignore undecided -- REASON above each call that is given them", "put //tenantvet:no-check above that call"
	case d.Cause == causes.StrayTrigger:
		q.Yes, q.No = accept, "test the owner of the new or old row in the trigger's statements"
	case d.Cause == causes.Namesakes:
		q.Yes, q.No = setting("schema: [PATH]")+", with the one that is current", "check each database's packages in a run of their own, with its schema"
	case d.Cause == causes.OutOfBudget:
		q.Yes, q.No = accept, "to have it followed, "+setting("budget: 10")
	default:
		q.Yes = declare(d, d.Cause.Affirmation())
	}
	return q
}

var configKeys = map[directive.Kind]string{
	directive.Guard: "guards", directive.Principal: "principals", directive.Operator: "operators", directive.NoCheck: "no_checks",
}

// declare says how to put a directive on the doubt's subject.
func declare(d *authz.Doubt, kind directive.Kind) string {
	comment := "//tenantvet:" + string(kind)
	if kind == directive.Operator || kind == directive.Public {
		comment += " -- REASON"
	}
	switch d.Form {
	case authz.Line:
		return "put " + comment + " above this line"
	case authz.Declaration:
		return "put " + comment + " on " + subject(d)
	}
	return setting(configKeys[kind] + ": [" + strconv.Quote(d.Name) + "]")
}

// subject spells the name without its package's folders.
func subject(d *authz.Doubt) string {
	if d.Name == "" {
		return "this test"
	}
	if d.Name == authz.OtherRoles {
		return "any role but an ordinary user's"
	}
	if role, ok := strings.CutPrefix(d.Name, authz.RolePrefix); ok {
		return "role " + role
	}
	if trigger, ok := strings.CutPrefix(d.Name, config.TriggerPrefix); ok {
		return "the trigger " + trigger
	}
	name, value, compared := strings.Cut(d.Name, "=")
	if name = name[strings.LastIndexByte(name, '/')+1:]; compared {
		return name + " = " + strconv.Quote(value)
	}
	return name
}

func splitColumn(name string) (table, column string) {
	at := max(0, strings.LastIndexByte(name, '.'))
	return name[:at], strings.TrimPrefix(name[at:], ".")
}

func setting(line string) string { return "add to " + config.FileName + ": " + line }

func tableSetting(table, line string) string {
	return setting("tables: {" + table + ": {" + line + "}}")
}
