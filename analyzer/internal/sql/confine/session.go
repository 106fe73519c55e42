package confine

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// sessionName names what a call reads from the database session, if it reads anything.
func sessionName(call *syntax.Call, args []value) (string, bool) {
	switch {
	case call.Name == "current_setting" && len(args) > 0:
		name := strings.ToLower(args[0].sole().name)
		return name, args[0].sole().kind == literalTerm
	case call.Schema == "auth" && slices.Contains([]string{"uid", "jwt", "email", "role"}, call.Name):
		return "auth." + call.Name, true
	}
	return "current_user", len(args) == 0 && slices.Contains(roleNames, call.Name)
}

// isUserEditable reports whether a claim or setting is one that the caller can choose.
func isUserEditable(name string) bool {
	return containsAny(name, "user_metadata", "user_meta_data", "request.header", "request.cookie")
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

// sessionValue reads a part of the session's identity, which may itself be a test.
func (j *judge) sessionValue(t term) value {
	v := valueOf(t)
	if j.seesOperators() && j.marksOperator(t.name) {
		v.yes = unreadable
	}
	return v
}

// seesOperators reports whether the text is the schema's, where a test for an operator is made in SQL.
func (j *judge) seesOperators() bool { return j.inDatabase || j.frame != nil }

var withoutSeparators = strings.NewReplacer("_", "", "-", "", ":", "").Replace

// marksOperator reports whether a name stands for an operator of the whole installation.
// Where there are tenants, a plain admin is only a tenant's.
func (j *judge) marksOperator(name string) bool {
	name = withoutSeparators(strings.ToLower(name))
	return containsAny(name, "bypass", "servicerole", "superuser", "superadmin", "platformadmin", "systemadmin", "sysadmin", "globaladmin", "isstaff") ||
		strings.Contains(name, "admin") && !j.schema.HasTenants()
}

// admitsOperator reports whether an equality in a policy tests for an operator, or for a database role.
func (j *judge) admitsOperator(a, b term) bool {
	if a.kind == literalTerm {
		a, b = b, a
	}
	if b.kind != literalTerm || a.kind != sessionTerm && a.kind != columnTerm {
		return false
	}
	return a.kind == sessionTerm && a.name == "current_user" || j.marksOperator(b.name) || j.marksOperator(a.name) && !isZero(b.name)
}

// Setting is a change to the database session.
type Setting struct {
	// Name is lower-cased. It is "role" for SET ROLE and SET SESSION AUTHORIZATION, and "all" for
	// RESET ALL and DISCARD.
	Name string
	// Local says that the change ends with the transaction, or may do so.
	Local bool
	// Reset says that the setting returns to its default or becomes empty.
	Reset bool
	// Role is the role that is taken, if it is a literal.
	Role string
	// Param is the parameter that holds the value, or NoParam.
	Param int
}

// SessionSettings lists what a statement sets or resets.
func SessionSettings(stmt *syntax.Statement) []Setting {
	var settings []Setting
	syntax.Walk(stmt.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Set:
			settings = append(settings, newSetting(n.Name, n.Local, n.Values))
		case *syntax.Other:
			if n.Verb == "discard" {
				settings = append(settings, newSetting("all", false, nil))
			}
		case *syntax.Call:
			if n.Name != "set_config" || len(n.Args) != 3 {
				break
			}
			if name := literalOf(n.Args[0]); name != nil {
				local := literalOf(n.Args[2])
				settings = append(settings, newSetting(name.Value, local == nil || !isZero(strings.ToLower(local.Value)), n.Args[1:2]))
			}
		}
		return true
	})
	return settings
}

// recordSettings keeps a change that a routine makes, with the calling statement's parameter for its value.
func (j *judge) recordSettings(body syntax.Body, v value) {
	if j.frame == nil || j.shadow {
		return
	}
	for _, s := range SessionSettings(&syntax.Statement{Body: body}) {
		s.Param = NoParam
		if at := slices.IndexFunc(v.alts, func(a alt) bool { return a.kind == paramTerm }); at >= 0 {
			s.Param = v.alts[at].param
		}
		j.settings = append(j.settings, s)
	}
}

func newSetting(name string, local bool, values []syntax.Expr) Setting {
	s := Setting{Name: strings.ToLower(name), Local: local, Reset: len(values) == 0, Param: NoParam}
	if s.Name == "session_authorization" {
		s.Name = "role"
	}
	if s.Reset {
		return s
	}
	if l := literalOf(values[0]); l != nil {
		s.Reset = l.Value == "" || l.Kind == syntax.Default || s.Name == "role" && l.Value == "none"
		if s.Name == "role" && !s.Reset {
			s.Role = strings.ToLower(l.Value)
		}
	}
	syntax.Walk(values[0], func(n syntax.Node) bool {
		if p, ok := n.(*syntax.ParamRef); ok && s.Param == NoParam {
			s.Param = p.Index
		}
		return true
	})
	return s
}

func literalOf(e syntax.Expr) *syntax.Literal {
	if cast, ok := e.(*syntax.Cast); ok {
		return literalOf(cast.Expr)
	}
	l, _ := e.(*syntax.Literal)
	return l
}

// IdentifiesTenant reports whether a setting says who the caller is: it is named like an owner
// column, or a policy reads it, itself or through functions.
func IdentifiesTenant(s *ownership.Schema, name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	if strings.Contains(name, ".") && (ownership.OwnerLikeName(last) || last == "current_user" || strings.HasPrefix(name, "request.jwt.")) {
		return true
	}
	return s.Catalog.PoliciesCall(func(call *syntax.Call) bool {
		if call.Name != "current_setting" || len(call.Args) == 0 {
			return false
		}
		l := literalOf(call.Args[0])
		return l != nil && strings.EqualFold(l.Value, name)
	})
}
