package authz

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Some doubts are removed by the rest of the program, which is known only after the last entry point.

// evidence is what all the entry points together have shown.
type evidence struct {
	// entry counts the entry points that have been judged.
	entry int
	// stepsBeforeEntry is how many steps proofs had taken when the present job began.
	stepsBeforeEntry int
	// stepsWithoutGuesses is how many of its own have gone to proofs that leave a guess out.
	stepsWithoutGuesses int
	// lastBypass is the setting that has last explained a failed proof of the present job.
	lastBypass *Fact
	// drawn says of a column, by its qualified name, whether all that is stored there is random.
	drawn map[string]bool
	// disclosed lists the primary keys, by qualified name, that some error shows to callers who do not know them yet.
	disclosed []string
	// carriesTenant says that authentication itself names the caller's tenant.
	carriesTenant bool
	// setsInHook says that the caller is set on a connection as the pool hands it out.
	setsInHook bool
	// filled holds, for a table that has no owner, a column that holds the principal.
	filled map[string]string
}

// FinishEntry is told of the doubts that an entry point's accesses hang on.
func (p *Prover) FinishEntry(relied []*Doubt) {
	for _, d := range relied {
		if !d.anonymous {
			d.relying = with(d.relying, p.entry)
		}
	}
	p.entry++
}

func with(entries map[int]bool, entry int) map[int]bool {
	if entries == nil {
		entries = map[int]bool{}
	}
	entries[entry] = true
	return entries
}

// minOpenEntries is how many entry points must show a table to strangers before that may be a design.
// One is more likely a slip.
const minOpenEntries = 2

// Weigh returns the verdict of what hangs on a doubt, now that the whole program is known.
func (p *Prover) Weigh(d *Doubt) Verdict {
	switch {
	case d.answer == yes:
		return Proved
	case d.answer == no:
		return Violated
	case d.Cause == causes.UnsetSession && p.setsInHook:
		return Proved
	case d.Cause == causes.RandomColumn && !p.drawn[d.Name] && !p.mayBeLink(d):
		return Violated
	case (d.Cause == causes.Secret || d.Cause == causes.RandomColumn) && p.drawn[d.Name] && len(d.ordinary) == 0:
		return Proved
	case d.Cause == causes.Secret && slices.Contains(p.disclosed, d.Name):
		return Violated
	case d.Cause == causes.OperatorMark && len(d.ordinary) > max(1, len(d.relying)):
		// Those who have the mark mostly keep to their own tenant, so it is a role within one.
		return Violated
	case d.Cause == causes.InnerServer && (len(d.ordinary) > 0 || !p.SawPrincipal):
		return Violated
	case d.claimed && p.carriesTenant:
		// A token that names a tenant gives roles within it.
		return Violated
	case d.Cause == causes.OpenTable && d.anonymous && len(d.relying) < minOpenEntries:
		return Violated
	}
	return Undecided
}

// mayBeLink reports whether a column only ever gets random UUIDs, is no name for its row, and is looked up by strangers alone.
func (p *Prover) mayBeLink(d *Doubt) bool {
	_, getsOthers := p.drawn[d.Name]
	return p.drawn[d.Name+asUUID] && !getsOthers && len(d.ordinary) == 0 && !conventions.OwnKey.Matches(d.Name[strings.LastIndexByte(d.Name, '.')+1:])
}

// keptToOwner is told that a statement is confined by an owner test, which an operator would not need.
func (p *Prover) keptToOwner() {
	for f := range factsOf(p.operators) {
		if d := f.Doubt; d != nil && f.lookup == nil && !d.ordinary[p.entry] && p.Truth(f.condition) == flow.Yes {
			d.ordinary = with(d.ordinary, p.entry)
		}
	}
}

// Random is the Model of what a cryptographic generator yields.
type Random struct{}

// IsModel implements flow.Model.
func (Random) IsModel() {}

// Unique is the Model of a random UUID. Nobody can guess one, but programs show them freely.
type Unique struct{}

// IsModel implements flow.Model.
func (Unique) IsModel() {}

// asUUID marks, among the drawn columns, one that is given a random UUID.
const asUUID = " as a UUID"

// recordStores keeps what a statement shows of the columns that it writes.
func (p *Prover) recordStores(v *statement.Variant) {
	for _, ref := range v.Verdict().Refs {
		for _, store := range ref.Stores {
			if store.Param == confine.NoParam {
				continue
			}
			t, value := ref.Table, v.Values[store.Param]
			if role := t.Role(store.Column); role == ownership.Key || role == ownership.Secret || t.Owned() && t.MayBeRandom(store.Column) || conventions.Password.Matches(store.Column) {
				p.recordDrawn(t.Name+"."+store.Column, value)
			}
			if !conventions.Bystander.Matches(store.Column) {
				p.recordFilled(t, store.Column, value)
			}
		}
	}
}

func (p *Prover) recordDrawn(column string, value *flow.Value) {
	random := false
	p.Search(value, flow.FromUnknown, func(v *flow.Value) bool {
		if v.Model == (Unique{}) {
			p.addDrawn(column+asUUID, true)
		}
		random = random || v.Model == Random{}
		return !random
	})
	// A value that is merely unknown, or is written back, says nothing either way.
	if random || value.Has&flow.FromCaller != 0 {
		p.addDrawn(column, random)
	}
}

func (p *Prover) addDrawn(column string, random bool) {
	if p.drawn == nil {
		p.drawn = map[string]bool{}
	}
	if before, seen := p.drawn[column]; before || !seen {
		p.drawn[column] = random
	}
}

// Leaked is told that foreign rows are surely sent in a value. If their key is too, and did not pick them, it is no secret.
func (p *Prover) Leaked(r statement.Reach, sent *flow.Value) {
	for predicate := range statement.Predicates(r.Ref.Filter) {
		if predicate.Ref == r.Ref && predicate.Role != confine.Owner && predicate.Role != confine.Parent {
			return
		}
	}
	for _, column := range p.ColumnsIn(sent) {
		source, plain := statement.PlainSource(column)
		if plain && source.Ref == r.Ref && statement.ColumnOfValue(column).Execution == r.Execution && r.Ref.Table.IsKey(source.Column) {
			p.addDisclosed(r.Ref.Table.Name + "." + source.Column)
		}
	}
}

func (p *Prover) addDisclosed(columns ...string) {
	p.disclosed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.disclosed, columns))))
}

// recordFilled is told of a column that is given a value, or compared with one.
func (p *Prover) recordFilled(t *ownership.Table, column string, value *flow.Value) {
	if t.Owned() || t.DeclaredGlobal() || value.Has&flow.FromPrincipal == 0 || p.filled[t.Name] != "" || t.Role(column) == ownership.Secret || t.IsKey(column) {
		return
	}
	ids := p.symbolsOf(value)
	for _, id := range ids {
		// One that was only worked out from the principal shows too little among several, or with no name for it.
		named := id.Whole().Kind != flow.Derived || flow.LooksLikeID(id.Name) || conventions.StoredIdentity.Matches(id.Name) || conventions.Login.Matches(id.Name)
		if (len(ids) == 1 && named || id.Source == flow.FromPrincipal) && id.Model != (Unseen{}) && !conventions.Incidental.Matches(id.Name) && !conventions.SharedList.Matches(id.Name) {
			p.addFilled(t.Name, column)
		}
	}
}

func (p *Prover) addFilled(table, column string) {
	if p.filled == nil {
		p.filled = map[string]string{}
	}
	p.filled[table] = cmp.Or(p.filled[table], column)
}

// GuessedOwner returns the doubt whether a table has an owner after all, since the program keeps the
// principal in it or in a table that it refers to. It returns nil if there is no such sign.
func (p *Prover) GuessedOwner(t *ownership.Table) *Doubt {
	for seen := []*ownership.Table{t}; len(seen) > 0 && !t.DeclaredGlobal(); seen = seen[1:] {
		if column := p.filled[seen[0].Name]; column != "" {
			return p.doubtAbout(causes.GuessedOwner, seen[0].Name+"."+column, Outside, interp.Site{})
		}
		for _, column := range seen[0].Columns {
			if parent := seen[0].Reference(column); parent != nil && seen[0] == t && parent != t {
				seen = append(seen, parent)
			}
		}
	}
	return nil
}
