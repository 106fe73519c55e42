package calls

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// A server may keep a copy of a table in a map, and check the owner there. Nothing shows that the copy is
// true to the table, so such a test is a question.

// mirrorLookups are a request's look-ups of the caller's keys in the server's maps of structs.
type mirrorLookups struct{ all []mirrorLookup }

type mirrorLookup struct{ key, found *flow.Value }

func (a *Observer) lookedUpMirror(at interp.Site, result *flow.Value) {
	table, key, element, found := at.Operand(0), at.Operand(1), result, result
	if at.Instr.CommaOk {
		element, found = result.Args[0], result.Args[1]
	}
	isServers := table.Has&^flow.FromHeap == flow.FromUnknown && (table.Kind != flow.Object || table.Predates(a.Request.Start))
	if isServers && key.Has&flow.FromCaller != 0 && !element.IsConstant() && !at.Frame.Type(at.Instr.Type).Members()[0].IsScalar() {
		lookups := models.StateOf[mirrorLookups](&a.Request.Families)
		lookups.all = append(slices.Clip(lookups.all), mirrorLookup{key, found})
	}
}

// comparedWithMirror records a comparison of the principal with an owner that the server keeps. A key that the
// map lacks may name no row at all.
func (a *Observer) comparedWithMirror(at interp.Site, equal *flow.Value) {
	owner, caller := at.Operand(0), at.Operand(1)
	if owner.Has&flow.FromPrincipal != 0 {
		owner, caller = caller, owner
	}
	if owner.Has != flow.FromUnknown || caller.Has&flow.FromPrincipal == 0 || !slices.ContainsFunc(a.Names(owner), ownership.OwnerLikeName) {
		return
	}
	for _, lookup := range models.StateOf[mirrorLookups](&a.Request.Families).all {
		a.Prover.MayTie(at, equal, lookup.key)
		a.Prover.MayTie(at, flow.Negate(lookup.found), lookup.key)
	}
}
