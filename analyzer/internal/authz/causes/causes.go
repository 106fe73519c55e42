// Package causes lists the reasons for which an access can be undecided.
package causes

import (
	"cmp"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

// Cause is a kind of reason for which an access is undecided.
type Cause uint8

// The causes. Where a proof can do with either of two doubts, it asks about the earlier.
const (
	// UnfollowedCall is a gate whose code was not run.
	UnfollowedCall Cause = iota
	// Reply is the answer of another server.
	Reply
	// UnclearTest is a gate that was followed, and is not understood.
	UnclearTest
	// PartOfList is a loop of checks that one element can end.
	PartOfList
	// UnclearSQL is a condition of a statement that is not understood.
	UnclearSQL
	// TestedColumn is a column that is no owner, and that statements compare with the principal.
	TestedColumn
	// Trigger is one that may refuse a stored value.
	Trigger
	// NamedReference is a column that is given the key of another table than its name suggests.
	NamedReference
	// Unexplained is a proof that fails, though no one value or row can be shown to be at fault.
	Unexplained
	// LostValue is what code that was not run has made of the caller's value.
	LostValue
	// UnsetSession is row security on a connection that has not been told who is calling.
	UnsetSession
	// UnclearPolicy is an UnclearSQL in a policy of row security.
	UnclearPolicy
	OperatorMark
	PublicMark
	LoginLookup
	// SignInStep is a route that is named like a step of signing in, and so may be meant for strangers.
	SignInStep
	// InnerServer is a server that asks nobody to sign in, in a program whose other routes do.
	InnerServer
	// StrayCredential is a row that a secret has opened, and that is used in some other tenant.
	StrayCredential
	Ownerless
	ServerSetting
	Secret
	// OpenTable is a table whose rows the program seems to show to everyone.
	OpenTable
	// Sweep is a statement that works through the rows of all tenants, none of which the caller picks.
	Sweep
	// RandomColumn is a Secret that only the values stored in the column can show.
	RandomColumn
	GuessedOwner
	// ServicePolicy is a role that a policy opens to every tenant's rows, and that is named like a service's.
	ServicePolicy
	NoOwners
	NoSchema
	NoPrincipal
	Unrouted
	Unreached
	NoRoutes
	UnreadSQL
	OutOfBudget
	// Panics is a path that only a panic at run time opens.
	Panics
	// Sends is a call of unknown code that is given rows.
	Sends
	// StrayTrigger writes rows that the fired row does not lead to, and Namesakes are tables of one name in two databases.
	StrayTrigger
	Namesakes
)

// affirmedBy gives the directive that answers yes, where that is not a guard.
var affirmedBy = map[Cause]directive.Kind{
	LostValue: directive.Principal, OperatorMark: directive.Operator, ServerSetting: directive.Operator,
	PublicMark: directive.Public, LoginLookup: directive.Public, SignInStep: directive.Public, Sweep: directive.Public, StrayCredential: directive.Public,
	ServicePolicy: directive.Operator, InnerServer: directive.Operator,
}

// Affirmation returns the directive that answers yes.
func (c Cause) Affirmation() directive.Kind { return cmp.Or(affirmedBy[c], directive.Guard) }

// MayBeRefuted reports whether the rest of the program can answer a doubt of this cause with no.
func (c Cause) MayBeRefuted() bool {
	return c == Secret || c == RandomColumn || c == OperatorMark || c == OpenTable
}

// MayBeShown reports whether the rest of the program can prove what hangs on a doubt of this cause.
func (c Cause) MayBeShown() bool { return c == UnsetSession || c == Secret || c == RandomColumn }
