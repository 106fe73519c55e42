package syntax

import (
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"
)

// accessControl lowers routines, policies, roles and grants, or returns nil.
func (p *postgres) accessControl(n *pg.Node) Body {
	switch s := n.GetNode().(type) {
	case *pg.Node_CreateFunctionStmt:
		return p.function(s.CreateFunctionStmt)
	case *pg.Node_AlterFunctionStmt:
		if definer, found := pgFlag(s.AlterFunctionStmt.Actions, "security"); found {
			return &AlterFunction{Name: pgName(s.AlterFunctionStmt.Func.Objname), SecurityDefiner: definer}
		}
	case *pg.Node_DoStmt:
		return &Do{Source: pgOption(s.DoStmt.Args, "as").GetArg().GetString_().GetSval()}
	case *pg.Node_AlterOwnerStmt:
		if a := s.AlterOwnerStmt; pgKinds[a.ObjectType] == FunctionObject {
			return &AlterFunction{Name: pgObject(a.Object), Owner: pgRoleSpec(a.Newowner)}
		}
	case *pg.Node_CreatePolicyStmt:
		c := s.CreatePolicyStmt
		return &Policy{
			Name: lower(c.PolicyName), Table: pgRelation(c.Table), Command: c.CmdName, Roles: each(c.Roles, pgRole),
			Restrictive: !c.Permissive, Using: p.expr(c.Qual), WithCheck: p.expr(c.WithCheck),
		}
	case *pg.Node_AlterPolicyStmt:
		a := s.AlterPolicyStmt
		return &Policy{
			Alter: true, Name: lower(a.PolicyName), Table: pgRelation(a.Table), Roles: each(a.Roles, pgRole),
			Using: p.expr(a.Qual), WithCheck: p.expr(a.WithCheck),
		}
	case *pg.Node_CreateRoleStmt:
		return pgRoleOptions(s.CreateRoleStmt.Role, s.CreateRoleStmt.Options)
	case *pg.Node_AlterRoleStmt:
		return pgRoleOptions(s.AlterRoleStmt.Role.GetRolename(), s.AlterRoleStmt.Options)
	case *pg.Node_DropRoleStmt:
		return &Drop{Kind: RoleObject, Names: each(s.DropRoleStmt.Roles, pgObject)}
	case *pg.Node_GrantStmt:
		return pgGrant(s.GrantStmt)
	case *pg.Node_GrantRoleStmt:
		return pgGrantRole(s.GrantRoleStmt)
	}
	return nil
}

func (p *postgres) function(s *pg.CreateFunctionStmt) Body {
	f := &CreateFunction{
		Name: pgName(s.Funcname), Returns: pgType(s.ReturnType),
		Language: pgObject(pgOption(s.Options, "language").GetArg()).Name,
	}
	f.SecurityDefiner, _ = pgFlag(s.Options, "security")
	f.Procedure, f.ReturnsSet = s.IsProcedure, s.ReturnType.GetSetof()
	for _, n := range s.Parameters {
		declared := n.GetFunctionParameter()
		arg := Argument{Name: lower(declared.Name), Type: pgType(declared.ArgType), In: true, Default: p.expr(declared.Defexpr)}
		switch declared.Mode {
		case pg.FunctionParameterMode_FUNC_PARAM_TABLE:
			f.Returns, arg.In, arg.Out = "record", false, true
		case pg.FunctionParameterMode_FUNC_PARAM_OUT:
			arg.In, arg.Out = false, true
		case pg.FunctionParameterMode_FUNC_PARAM_INOUT:
			arg.Out = true
		case pg.FunctionParameterMode_FUNC_PARAM_VARIADIC:
			arg.Variadic = true
		}
		f.Args = append(f.Args, arg)
	}
	if quoted := pgOption(s.Options, "as").GetArg().GetList().GetItems(); s.SqlBody != nil {
		f.Language, f.Inline = "sql", p.inlineBody(s.SqlBody)
	} else if len(quoted) == 1 {
		f.Source = quoted[0].GetString_().GetSval()
	}
	return f
}

// inlineBody lowers RETURN x or BEGIN ATOMIC. The parser keeps no text for these, so each has the whole definition's.
func (p *postgres) inlineBody(n *pg.Node) []*Statement {
	var statements []*Statement
	for _, item := range n.GetList().GetItems() {
		statements = append(statements, p.inlineBody(item)...)
	}
	if body := p.body(n); body != nil {
		statements = append(statements, &Statement{Dialect: Postgres, Text: p.source.text, Params: p.source.params, Body: body})
	}
	return statements
}

func pgRole(n *pg.Node) string { return pgRoleSpec(n.GetRoleSpec()) }

func pgRoleSpec(role *pg.RoleSpec) string {
	if role.Roletype == pg.RoleSpecType_ROLESPEC_CSTRING {
		return lower(role.Rolename)
	}
	return lower(strings.TrimPrefix(pg.RoleSpecType_name[int32(role.Roletype)], "ROLESPEC_"))
}

func pgRoleOptions(name string, options []*pg.Node) Body {
	attribute := func(name string) *bool {
		if on, found := pgFlag(options, name); found {
			return &on
		}
		return nil
	}
	roles := func(name string) []string { return each(pgOption(options, name).GetArg().GetList().GetItems(), pgRole) }
	return &Role{
		Name: lower(name), BypassRLS: attribute("bypassrls"), Superuser: attribute("superuser"), Inherit: attribute("inherit"),
		InRoles: roles("addroleto"), Members: append(roles("rolemembers"), roles("adminmembers")...),
	}
}

func pgGrantRole(s *pg.GrantRoleStmt) Body {
	grant := &GrantRole{
		Revoke: !s.IsGrant, Members: each(s.GranteeRoles, pgRole),
		Roles: each(s.GrantedRoles, func(n *pg.Node) string { return lower(n.GetAccessPriv().GetPrivName()) }),
	}
	inherit, found := pgFlag(s.Opt, "inherit")
	if found {
		grant.Inherit = &inherit
	}
	// To revoke any other option leaves all that the member inherits.
	if grant.Revoke && len(s.Opt) > 0 && !found {
		return nil
	}
	return grant
}

func pgGrant(s *pg.GrantStmt) Body {
	kind := pgKinds[s.Objtype]
	// REVOKE GRANT OPTION FOR leaves the privilege itself.
	if kind != RelationObject && kind != FunctionObject || !s.IsGrant && s.GrantOption {
		return nil
	}
	grant := &Grant{
		Revoke: !s.IsGrant, Kind: kind, Objects: each(s.Objects, pgObject), Roles: each(s.Grantees, pgRole),
		Privileges: each(s.Privileges, func(n *pg.Node) string { return lower(n.GetAccessPriv().PrivName) }),
	}
	if s.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
		grant.Objects = each(grant.Objects, func(n Name) Name { return Name{Schema: n.Name} })
	}
	return grant
}
