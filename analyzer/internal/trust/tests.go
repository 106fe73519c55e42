package trust

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// assumed records what a path learns from the outcome of a test.
func (l *Ledger) assumed(condition *flow.Value, holds bool) {
	if condition.Has&(untrusted|flow.FromPrincipal) == 0 {
		return
	}
	subject, against := Operands(condition)
	if holds && against != nil && !against.IsConstant() {
		l.related(condition, subject, against)
		l.related(condition, against, subject)
		if l.comparesSecret(subject, against) || l.comparesSecret(against, subject) {
			return
		}
	}
	l.publicMark(subject, against, holds)
	if holds && (l.isListedOperator(subject, against) || l.isListedOperator(against, subject)) {
		l.Promote(condition)
	}
	if subject.Has&(flow.FromPrincipal|flow.FromRow) != 0 && (against == nil || against.Has&untrusted == 0) {
		l.principalTest(condition, holds)
	}
}

var loginName = naming.New(`(?i)^(e?mail|login|user_?name)$`)

// isListedOperator reports whether the principal's login is compared with one that the server is set up with.
func (l *Ledger) isListedOperator(login, listed *flow.Value) bool {
	return login != nil && listed != nil && login.Has&flow.FromPrincipal != 0 && loginName.MatchString(login.Name) &&
		listed.Has&(flow.FromCaller|flow.FromPrincipal) == 0 && listed != flow.Zero && !l.Holds(listed, isOwnedColumn)
}

func isOwnedColumn(v *flow.Value) bool {
	c := statement.ColumnOfValue(v)
	if c == nil {
		return false
	}
	source, plain := c.Plain()
	return !plain || source.Ref.Table.Owned()
}

// Operands returns what a condition tests, and what it compares that with, if anything.
func Operands(condition *flow.Value) (subject, against *flow.Value) {
	if condition.Kind != flow.Equal && condition.Kind != flow.Member {
		return condition, nil
	}
	subject, against = condition.Args[0], condition.Args[1]
	if subject.Has&(untrusted|flow.FromPrincipal|flow.FromHeap) == 0 {
		return against, subject
	}
	return subject, against
}

func (l *Ledger) related(condition, v, peer *flow.Value) {
	for _, source := range l.sources(v, false) {
		l.Note(source, &note{condition: condition, peer: peer})
		if plain, ok := statement.PlainSource(source); ok {
			l.learnColumn(plain.Ref.Table, plain.Column, peer)
		}
	}
	l.notePrincipal(peer)
}

// Holds reports whether a value is, or was computed from, one that matches.
func (l *Ledger) Holds(v *flow.Value, match func(*flow.Value) bool) bool {
	return slices.ContainsFunc(l.sources(v, true), match)
}

var closedName = naming.New(`(?i)private|hidden|secret|internal|restricted|personal`)

// isOpenMark is the claim that a public mark is tested against a value that the server chose, and
// that is not known to mean "private".
func (l *Ledger) isOpenMark(column string, v *flow.Value) flow.Paths {
	return l.Where(v, func(v *flow.Value) flow.Paths {
		if v = l.Known(l.Snapshot(v)); !v.IsConstant() {
			return flow.PathsIf(v.Has&flow.FromCaller == 0)
		}
		if v.Kind == flow.String || v.Name != "" {
			return flow.PathsIf(!closedName.MatchString(v.Name))
		}
		return flow.PathsIf(v.NonZero != closedName.MatchString(column))
	})
}

// publicMark notes a test that finds a row open to everyone.
func (l *Ledger) publicMark(subject, against *flow.Value, holds bool) {
	if subject.Has&flow.FromRow == 0 || against != nil && !against.IsConstant() {
		return
	}
	for _, source := range l.sources(subject, false) {
		plain, ok := statement.PlainSource(source)
		if !ok || plain.Ref.Table.Role(plain.Column) != schema.PublicMark {
			continue
		}
		name := plain.Column
		if against != nil {
			name = against.Name
		}
		if holds != closedName.MatchString(name) {
			l.Note(source, &note{condition: l.Flag(), public: true})
		}
	}
}

var (
	installationAdmin = naming.New(`(?i)super|(platform|system|sys|site|global|instance|server|root|cluster|installation)[-_:. /]?(admin|operator|owner|staff)|^(is_?)?(root|staff|operator)$|(root|admin|operator)_?(e?mails?|users|user_?ids|list)$`)
	otherSuper        = naming.New(`(?i)supervis|supersed`)
	plainAdmin        = naming.New(`(?i)admin|^(role_?)?host$`)
	permissionName    = naming.New(`(?i)scope|permission|perms|privilege|capabilit|entitlement|^can[A-Z_]|^may[A-Z_]|role`)
)

// principalTest classifies a test of the principal's flags, roles or scopes.
func (l *Ledger) principalTest(condition *flow.Value, holds bool) {
	subject, against := Operands(condition)
	names := l.Names(subject)
	if against != nil {
		names = append(names, l.Names(against)...)
	}
	if slices.ContainsFunc(names, NamesPermission) {
		l.Store(&l.permitted, flow.True)
	}
	if !holds || flow.LooksLikeID(subject.Name) && against == nil {
		return
	}
	if slices.ContainsFunc(names, l.NamesAdministrator) {
		// A row's admin flag only counts if the row is the caller's.
		l.Note(l.administrator, &note{condition: condition, peer: subject})
	} else if against != nil && against.IsConstant() && (against.Name != "" || !flow.LooksLikeID(subject.Name)) && subject.Has&flow.FromPrincipal != 0 {
		l.Note(l.client, &note{condition: condition})
	}
}

// NamesAdministrator reports whether a flag, role or scope marks an administrator of the whole
// installation. Where users belong to tenants, a plain "admin" is only a tenant's.
func (l *Ledger) NamesAdministrator(name string) bool {
	return namesInstallationAdmin(name) || !l.Schema.HasTenants() && plainAdmin.MatchString(name)
}

// ComparedRole notes a comparison of a role with the installation's administrator's. The role may come
// from the server's own settings, or be a constant on some paths, where no test is ever assumed.
func (l *Ledger) ComparedRole(role, constant, equal *flow.Value) {
	if constant.Kind != flow.String || !plainAdmin.MatchString(constant.Name) || !namesInstallationAdmin(constant.Name) {
		return
	}
	sources := l.sources(role, false)
	chosen := slices.ContainsFunc(sources, func(v *flow.Value) bool { return v.Source == flow.FromCaller })
	if !chosen && (role.Has&flow.FromPrincipal != 0 || len(sources) == 0) {
		l.Promote(equal)
	}
}

func namesInstallationAdmin(name string) bool {
	return installationAdmin.MatchString(name) && !otherSuper.MatchString(name)
}

// Names returns the names of the fields, functions and constants that a tested value is made of.
func (l *Ledger) Names(v *flow.Value) []string {
	var names []string
	var visit func(v *flow.Value, depth int)
	visit = func(v *flow.Value, depth int) {
		if v == nil || depth > 4 || len(names) > 32 {
			return
		}
		if v = l.Snapshot(v); v.Name != "" && v.Kind != flow.Record {
			names = append(names, v.Name)
		}
		inside := v.Kind != flow.Record && v.Kind != flow.Native && v.Kind != flow.Closure
		if v.Kind == flow.Symbol {
			inside = v.Name == flow.AnyElement || v.Name == flow.Pointee
		}
		for i := 0; inside && i < len(v.Args); i++ {
			visit(v.Args[i], depth+1)
		}
	}
	visit(v, 0)
	return names
}

// Promote makes the paths on which the condition holds those of an administrator.
func (l *Ledger) Promote(condition *flow.Value) {
	l.Note(l.administrator, &note{condition: l.here(condition)})
}

// Permit records that the path has tested a scope or permission.
func (l *Ledger) Permit() { l.Store(&l.permitted, flow.True) }

// Permitted reports whether some path that leads here has tested a scope or permission.
func (l *Ledger) Permitted() bool { return l.Truth(l.Load(&l.permitted)) != flow.No }

// NamesPermission reports whether a name is that of a scope, role or permission.
func NamesPermission(name string) bool {
	return permissionName.MatchString(name) || plainAdmin.MatchString(name)
}
