package authz

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// isOperator is the claim that the path has passed a test for an operator.
func (p *Prover) isOperator() flow.Paths {
	return p.attempt(goal{value: p.operators}, func() flow.Paths { return p.someFact(p.operators, p.holds) })
}

// Promote makes the paths on which the condition holds an operator's.
func (p *Prover) Promote(at interp.Site, basis Basis, condition *flow.Value) {
	p.Attach(p.operators, &Fact{Kind: Operator, basis: basis, Site: at, condition: p.here(condition)})
}

// MayPromote is Promote for a guess, which is about the field with that name.
func (p *Prover) MayPromote(at interp.Site, field string, condition *flow.Value) {
	if condition != flow.Zero {
		p.Attach(p.operators, &Fact{Kind: Operator, Site: at, condition: p.here(condition), Doubt: p.doubtAbout(causes.OperatorMark, field, Declaration, at)})
	}
}

// MayHaveSignedIn is told of a call that the budget has left out. If that is given the request's credential, it
// is not known who the caller is from here on.
func (p *Prover) MayHaveSignedIn(at interp.Site, arguments *flow.Value) {
	if arguments.Has&flow.FromCaller != 0 && slices.ContainsFunc(arguments.Args, func(v *flow.Value) bool { return v.Has&flow.FromHeap == 0 && p.Holds(v, credentials.IsCarried) }) {
		p.Attach(p.operators, &Fact{Kind: Operator, Site: at, condition: p.Flag(), Doubt: p.DoubtAboutProgram(causes.OutOfBudget)})
	}
}

// MayPromoteByRole is Promote for a guess about a word in a set of roles that the server has made.
func (p *Prover) MayPromoteByRole(at interp.Site, role string, condition *flow.Value) {
	f := &Fact{Kind: Operator, Site: at, condition: condition, Doubt: p.doubtAt(causes.OperatorMark, at)}
	if names := p.Program.ConstantsFor(role); len(names) > 0 {
		f.Doubt = p.doubtAbout(causes.OperatorMark, names[0], Declaration, at)
	}
	p.Attach(p.operators, f)
}

// PromoteByName is Promote for a call that is named like a test for an operator, or is given such a name.
func (p *Prover) PromoteByName(g Gate, success *flow.Value, names []string) {
	f := &Fact{Kind: Operator, Site: g.Site}
	switch strength := p.operatorStrength(names, p.Schema.HasTenants()); {
	case strength == conventions.None, p.Directives.On(directive.NoCheck, g.Callee) != nil:
		return
	case strength == conventions.Guess:
		f.Doubt = p.doubtAboutCall(causes.OperatorMark, g)
		f.Doubt.claimed = !slices.ContainsFunc(names, conventions.Operator.Matches)
	}
	f.condition = p.here(success)
	p.Attach(p.operators, f)
}

// ShowsItsMark reports whether a test reads a role or flag of a row, which is then judged for what it is.
// A user's role may be a bare number, so there a name that is plainly an operator's says more.
func (p *Prover) ShowsItsMark(test *flow.Value, name string) (shows bool) {
	p.Search(test, flow.FromRow, func(v *flow.Value) bool {
		source, plain := statement.PlainSource(v)
		if plain && source.Ref.Table.IsUsers() && !source.Ref.Table.IsFlag(source.Column) && conventions.Operator.Of(name) == conventions.Fact {
			return false
		}
		shows = shows || plain && (source.Ref.Table.IsMembership() || source.Ref.Table.InTenant() || source.Ref.Table.IsFlag(source.Column))
		return !shows
	})
	return shows
}

// operatorStrength says how surely the names in a test mark an operator. A plain "admin" is in doubt where
// it may be only a tenant's.
func (p *Prover) operatorStrength(names []string, mayBeTenants bool) (strength conventions.Strength) {
	for _, name := range names {
		strength = max(strength, conventions.Operator.Of(name))
		if conventions.Admin.Matches(name) && mayBeTenants {
			strength = max(strength, conventions.Guess)
		} else if conventions.Admin.Matches(name) {
			return conventions.Fact
		}
	}
	return strength
}

// field is attached to a part of the principal that has been read from a field of the program's.
type field struct {
	name string
	flag bool
}

func (field) IsModel() {}

// FieldRead is told of a value of the principal's, or of a row, that is read from a field with that
// qualified name. The entry of a set has none.
func (p *Prover) FieldRead(name string, flag bool, v *flow.Value) {
	for _, alt := range p.Alternatives(v) {
		if f := (field{name, flag}); alt.Kind == flow.Symbol && !slices.Contains(fieldsOf(alt), f) {
			p.Attach(alt, f)
		}
	}
}

func fieldsOf(v *flow.Value) (fields []field) {
	for model := range v.Attachments {
		if f, ok := model.(field); ok {
			fields = append(fields, f)
		}
	}
	return fields
}

// isFlag reports whether the schema or the program holds a value as a boolean.
func (p *Prover) isFlag(v *flow.Value) bool {
	source, plain := statement.PlainSource(v)
	return plain && source.Ref.Table.IsFlag(source.Column) || slices.ContainsFunc(fieldsOf(v), func(f field) bool { return f.flag })
}

// principalTest classifies a test of the principal's flags, roles or scopes.
func (p *Prover) principalTest(condition *flow.Value, holds bool) {
	subject, against := flow.Operands(condition)
	if slices.ContainsFunc(p.Names(condition), conventions.Permission.Matches) {
		p.Permit()
	}
	if !holds && against != nil {
		p.lowestRoleTest(condition, subject, against)
	}
	if !holds || flow.LooksLikeID(subject.Name) && against == nil {
		return
	}
	if mark, ok := p.operatorMark(subject, against, p.siteOf(condition)); ok {
		mark.condition = condition
		p.Attach(p.operators, &mark)
		if mark.Doubt == nil {
			return
		}
	}
	if against != nil && against.IsConstant() && (against.Name != "" || !flow.LooksLikeID(subject.Name)) && subject.Has&flow.FromPrincipal != 0 && isAttribute(subject) {
		p.Attach(p.attributes, &Fact{Kind: Equal, condition: condition})
	}
}

// lowestRoleTest records that the principal's role is found not to be the ordinary one. Where users are the only
// owners, all the other roles may be staff.
func (p *Prover) lowestRoleTest(condition, role, against *flow.Value) {
	if !against.IsConstant() || !conventions.OrdinaryRole.Matches(against.Name) || !conventions.Permission.Matches(role.Name) || p.Schema.HasTenants() {
		return
	}
	if holder, _ := p.markHolder(role); holder <= ofUser && role.Has&flow.FromPrincipal != 0 {
		at := p.siteOf(condition)
		p.Attach(p.operators, &Fact{Kind: Operator, Site: at, peer: role, condition: flow.Negate(condition), Doubt: p.doubtAbout(causes.OperatorMark, OtherRoles, Outside, at)})
	}
}

// isAttribute reports whether a value has a name that the program or its schema gave it.
func isAttribute(v *flow.Value) bool { return v.Name != "" && v.Name[0] != '(' }

// levelTest records a role that is found to rank no lower than an operator's.
func (p *Prover) levelTest(less *flow.Value, holds bool) {
	role, level := less.Args[0], less.Args[1]
	if holds {
		role, level = level, role
	}
	if level.Kind != flow.Number || level.Name == "" || role.Has&(flow.FromPrincipal|flow.FromRow) == 0 {
		return
	}
	if mark, ok := p.operatorMark(role, level, p.siteOf(less)); ok {
		mark.condition = p.Flag()
		p.Attach(p.operators, &mark)
	}
}

// operatorMark returns the fact that a test shows, if it finds a mark of an operator or may do so. A
// row's mark counts only if the row is the caller's.
func (p *Prover) operatorMark(subject, against *flow.Value, at interp.Site) (mark Fact, ok bool) {
	mark = Fact{Kind: Operator, Site: at, peer: subject}
	holder, onUser := p.markHolder(subject)
	if holder == inMembership {
		return mark, false
	}
	declarations := p.declarationsOf(subject, against)
	for _, d := range declarations {
		if p.Directives.On(directive.NoCheck, d.name) != nil {
			return mark, false
		}
		if p.Directives.On(directive.Operator, d.name) != nil {
			mark.basis = Declared
			return mark, true
		}
	}
	names := p.Names(subject)
	if against != nil {
		names = append(names, p.Names(against)...)
	}
	if against != nil && against.Kind == flow.List && slices.ContainsFunc(against.Args, func(role *flow.Value) bool {
		return role.IsConstant() && p.operatorStrength([]string{role.Name}, true) == conventions.None
	}) {
		// Any role of a set will do.
		return mark, false
	}
	flag := against == nil && p.isFlag(subject)
	if holder == ofTenantUser && !flag {
		// A user's role among the users of one tenant is that tenant's to give.
		names = slices.DeleteFunc(names, func(name string) bool { return !conventions.Operator.Matches(name) })
	}
	strength := p.operatorStrength(names, p.Schema.HasTenants())
	switch {
	case holder == inOtherRow:
		return mark, false
	case strength == conventions.Fact:
		return mark, true
	case strength == conventions.Guess && against == nil && !flag && subject.Kind != flow.Derived && subject.Name != flow.AnyElement:
		return mark, false
	case strength == conventions.None && (!flag || !onUser || conventions.Status.Matches(subject.Name)):
		return mark, false
	}
	if mark.Doubt = p.doubtAt(causes.OperatorMark, at); len(declarations) > 0 {
		mark.Doubt = p.doubtAbout(causes.OperatorMark, declarations[0].name, declarations[0].form, at)
	}
	mark.Doubt.claimed = holder == inClaim && !slices.ContainsFunc(names, conventions.Operator.Matches)
	return mark, true
}

// holder is where a mark is kept.
type holder uint8

const (
	inClaim holder = iota
	// ofUser is a row that says who a person or a key is, and ofTenantUser one of a user within a tenant.
	ofUser
	ofTenantUser
	inOtherRow
	inMembership
)

// hasOperatorFlag reports whether some flag of a table is named like an operator's. The others then are not.
func hasOperatorFlag(t *ownership.Table) bool {
	return slices.ContainsFunc(t.Columns, func(column string) bool {
		return t.IsFlag(column) && (conventions.Operator.Of(column) == conventions.Fact || conventions.Admin.Matches(column) && !t.InTenant())
	})
}

// markHolder says where a tested value comes from, and whether that is a row of the principal's own in which
// any flag may be the mark.
func (p *Prover) markHolder(subject *flow.Value) (h holder, onUser bool) {
	// A field of what unknown code has returned is not held by the rows that gave that code its key.
	for _, column := range p.Sources(subject, subject.Parent() == nil) {
		source, plain := statement.PlainSource(column)
		if !plain {
			continue
		}
		t, own := source.Ref.Table, column.Has&flow.FromPrincipal != 0
		switch {
		case t.IsUsers() && t.InTenant():
			h = max(h, ofTenantUser)
		case t.IsUsers():
			h = max(h, ofUser)
		case t.IsMembership(), len(t.Parents) > 0 && len(t.Owners) == 0 && !conventions.CredentialTable.Matches(t.Name) && own:
			// What is the principal's in a child row is a right to its parent.
			h = inMembership
		case own && t.InTenant():
			h = max(h, ofTenantUser)
		case own, !t.InTenant() && len(t.Parents) == 0 && conventions.Permission.Matches(t.Name+" "+source.Column),
			!t.Owned() && origins.ArgumentsOf(statement.ColumnOfValue(column).Execution).Has&(flow.FromPrincipal|flow.FromCaller) == flow.FromPrincipal:
			h = max(h, ofUser)
		default:
			h = max(h, inOtherRow)
		}
		onUser = onUser || own && (t.IsUsers() || conventions.SessionTable.Matches(t.Name) || p.isOfCredential(column)) && !hasOperatorFlag(t)
	}
	return h, onUser
}

// declared is a name under which a user can speak of a mark.
type declared struct {
	name string
	form Form
}

// declarationsOf returns the names of a test's mark, the one to ask about first.
func (p *Prover) declarationsOf(subject, against *flow.Value) (found []declared) {
	value := ""
	switch {
	case against == nil:
	case against.IsConstant():
		value = "=" + cmp.Or(against.Name, strconv.FormatInt(against.Int, 10))
		for _, name := range p.Program.ConstantsFor(against.Name) {
			found = append(found, declared{name, Declaration})
		}
	default:
		subject, value = against, ""
	}
	for subject.Kind == flow.Converted && len(subject.Args) == 1 || subject.Parent() != nil && (subject.Name == flow.AnyElement || subject.Name == flow.Pointee) {
		subject = subject.Args[0]
	}
	var own []declared
	if source, plain := statement.PlainSource(subject); plain {
		own = append(own, declared{source.Ref.Table.Name + "." + source.Column + value, Outside})
	}
	for _, f := range fieldsOf(subject) {
		if f.name == "" {
			for _, name := range p.Program.ConstantsFor(subject.Name) {
				own = append(own, declared{name, Declaration})
			}
		} else if own = append(own, declared{f.name + value, Outside}); value == "" {
			own[len(own)-1].form = Declaration
		}
	}
	// A word that several constants spell is better known by what it is compared with.
	if len(found) == 1 {
		return append(found, own...)
	}
	return append(own, found...)
}

// listedOperator records a comparison of the principal's login with one that the server is set up with.
func (p *Prover) listedOperator(condition, login, listed *flow.Value) {
	if login.Has&flow.FromPrincipal != 0 && conventions.Login.Matches(login.Name) &&
		listed.Has&(flow.FromCaller|flow.FromPrincipal) == 0 && !p.Holds(listed, isOwnedColumn) {
		p.Promote(p.siteOf(condition), Derived, condition)
	}
}

func isOwnedColumn(v *flow.Value) bool {
	c := statement.ColumnOfValue(v)
	if c == nil {
		return false
	}
	source, plain := c.Plain()
	return !plain || source.Ref.Table.Owned()
}

// ComparedRole records a comparison of a role with an operator's. The role may come from the server's
// own settings, or be a constant on some paths, where no test is ever assumed.
func (p *Prover) ComparedRole(at interp.Site, role, constant, equal *flow.Value) {
	if constant.Kind != flow.String || conventions.Operator.Of(constant.Name) != conventions.Fact {
		return
	}
	holder, _ := p.markHolder(role)
	sources := p.Sources(role, true)
	chosen := slices.ContainsFunc(sources, func(v *flow.Value) bool { return v.Source == flow.FromCaller })
	if !chosen && holder < inOtherRow && (role.Has&flow.FromPrincipal != 0 || len(sources) == 0) {
		if _, ok := p.operatorMark(role, constant, at); ok {
			p.Promote(at, Derived, equal)
		}
	}
}

// ComparedFirstRole records a comparison of a role with a named constant that is zero.
func (p *Prover) ComparedFirstRole(at interp.Site, role, constant, equal *flow.Value) {
	if mark, ok := p.operatorMark(role, constant, at); ok {
		mark.condition = equal
		p.Attach(p.operators, &mark)
	}
}
