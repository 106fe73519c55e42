package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

var loginName = naming.New(`(?i)^(e?mail|login|user_?name)$`)

// isListedOperator reports whether the principal's login is compared with one that the server is set up with.
func (l *Prover) isListedOperator(login, listed *flow.Value) bool {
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

var (
	installationAdmin = naming.New(`(?i)super|(platform|system|sys|site|global|instance|server|root|cluster|installation)[-_:. /]?(admin|operator|owner|staff)|^(is_?)?(root|staff|operator)$|(root|admin|operator)_?(e?mails?|users|user_?ids|list)$`)
	otherSuper        = naming.New(`(?i)supervis|supersed`)
	plainAdmin        = naming.New(`(?i)admin|^(role_?)?host$`)
	permissionName    = naming.New(`(?i)scope|permission|perms|privilege|capabilit|entitlement|^can[A-Z_]|^may[A-Z_]|role`)
)

// principalTest classifies a test of the principal's flags, roles or scopes.
func (l *Prover) principalTest(condition *flow.Value, holds bool) {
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
	if l.marksAdministrator(subject, names) {
		// A row's admin flag only counts if the row is the caller's.
		l.Attach(l.administrator, &note{condition: condition, peer: subject})
	} else if against != nil && against.IsConstant() && (against.Name != "" || !flow.LooksLikeID(subject.Name)) && subject.Has&flow.FromPrincipal != 0 && isAttribute(subject) {
		l.Attach(l.client, &note{condition: condition})
	}
}

// isAttribute reports whether a value has a name that the program or its schema gave it.
func isAttribute(v *flow.Value) bool { return v.Name != "" && v.Name[0] != '(' }

// levelTest notes a role that is found to rank no lower than an administrator's.
func (l *Prover) levelTest(less *flow.Value, holds bool) {
	role, level := less.Args[0], less.Args[1]
	if holds {
		role, level = level, role
	}
	if level.Kind == flow.Number && role.Has&(flow.FromPrincipal|flow.FromRow) != 0 && l.marksAdministrator(role, []string{level.Name}) {
		l.Attach(l.administrator, &note{condition: l.Flag(), peer: role})
	}
}

// marksAdministrator reports whether the names in a test mark an administrator of the installation.
func (l *Prover) marksAdministrator(role *flow.Value, names []string) bool {
	return slices.ContainsFunc(names, l.NamesAdministrator) || slices.ContainsFunc(names, plainAdmin.MatchString) && l.isPersonal(role)
}

// isPersonal reports whether a role is kept with a user who belongs to no one tenant, and so is not a
// tenant's. One that is not read from a row goes by its name, if only such users have a column of that name.
func (l *Prover) isPersonal(role *flow.Value) bool {
	holdsPeople := func(t *ownership.Table) bool { return t.IsUsers() && !t.InTenant() }
	if role.Has&flow.FromRow != 0 {
		return l.Holds(role, func(v *flow.Value) bool {
			source, plain := statement.PlainSource(v)
			return plain && holdsPeople(source.Ref.Table) && !flow.LooksLikeID(source.Column)
		})
	}
	personal := false
	for _, t := range l.Schema.Tables {
		if slices.ContainsFunc(t.Columns, func(column string) bool { return naming.Fold(column) == naming.Fold(role.Name) }) {
			if personal = holdsPeople(t); !personal {
				break
			}
		}
	}
	return personal
}

// NamesAnyAdministrator reports whether a name marks an administrator, if only a tenant's.
func NamesAnyAdministrator(name string) bool { return plainAdmin.MatchString(name) }

// NamesAdministrator reports whether a flag, role or scope marks an administrator of the whole
// installation. Where users belong to tenants, a plain "admin" is only a tenant's.
func (l *Prover) NamesAdministrator(name string) bool {
	return namesInstallationAdmin(name) || !l.Schema.HasTenants() && plainAdmin.MatchString(name)
}

// ComparedRole notes a comparison of a role with the installation's administrator's. The role may come
// from the server's own settings, or be a constant on some paths, where no test is ever assumed.
func (l *Prover) ComparedRole(role, constant, equal *flow.Value) {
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
func (l *Prover) Names(v *flow.Value) []string {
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
func (l *Prover) Promote(condition *flow.Value) {
	l.Attach(l.administrator, &note{condition: l.here(condition)})
}

// Permit records that the path has tested a scope or permission.
func (l *Prover) Permit() { l.Store(&l.permitted, flow.True) }

// Permitted reports whether some path that leads here has tested a scope or permission.
func (l *Prover) Permitted() bool { return l.Truth(l.Load(&l.permitted)) != flow.No }

// NamesPermission reports whether a name is that of a scope, role or permission.
func NamesPermission(name string) bool {
	return permissionName.MatchString(name) || plainAdmin.MatchString(name)
}

// Cached is told that a cache is being filled. It excuses the paths that have looked in it, and leave
// out both this and the statement that loads the entry. A hit stands for the miss that stored it, and
// the miss is judged.
func (l *Prover) Cached(looked *flow.Value, loader *statement.Execution) {
	filled := new(flow.Cell)
	l.Store(filled, flow.True)
	l.Attach(l.administrator, &note{condition: looked, skipped: []*flow.Cell{filled, &loader.Ran}, at: l.At})
}

// noteOwnerID is told of a value that is used as an owner. If the server supplies it, it is an ID whatever
// its name, and the paths on which it is empty are excused.
func (l *Prover) noteOwnerID(v *flow.Value) {
	for _, id := range l.Alternatives(l.Snapshot(v)) {
		if id.Has&untrusted == 0 && !id.NonZero && id.Touched() && l.Truth(id) != flow.Yes {
			l.Attach(l.administrator, &note{condition: flow.Negate(id)})
		}
	}
}
