// Package credentials tells which of a caller's values may be proof of identity, and which of a row's may be secrets.
package credentials

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// MayBe reports whether a caller-chosen value may be proof of identity, as any cookie may.
func MayBe(v *flow.Value) bool {
	return IsNamed(v) || v.Source == flow.FromCaller && v.Whole().Name == models.CookieName
}

// IsNamed reports whether a caller-chosen value is named like proof of identity.
func IsNamed(v *flow.Value) bool {
	least := conventions.Fact
	if InCookieOrHeader(v) {
		least = conventions.Guess
	}
	for ; v != nil && v.Source == flow.FromCaller; v = v.Parent() {
		if conventions.Credential.Of(v.Name) >= least {
			return true
		}
	}
	return false
}

// InCookieOrHeader reports whether a value comes from one of those.
func InCookieOrHeader(v *flow.Value) bool {
	return v.Whole().Name == models.CookieName || v.Whole().Name == models.HeaderName
}

// IsCarried reports whether a value is a credential from a cookie or header.
func IsCarried(v *flow.Value) bool { return InCookieOrHeader(v) && MayBe(v) }

// MayCarry reports whether a value is such a credential, or is all the headers or cookies.
func MayCarry(v *flow.Value) bool { return IsCarried(v) || InCookieOrHeader(v) && v == v.Whole() }

// IsHandshake reports whether a value is one that the server gave to an identity provider, and has come back.
func IsHandshake(v *flow.Value) bool {
	return v.Source == flow.FromCaller && conventions.Handshake.Matches(v.Name)
}

// Secrecy says how sure it is that a value was read from a column that holds a secret or its hash.
func Secrecy(v *flow.Value) conventions.Strength {
	if v.Carries(SigningKey{}) {
		return conventions.Fact
	}
	for v.Name == flow.Pointee && v.Parent() != nil {
		v = v.Parent()
	}
	if statement.ColumnOfValue(v) == nil {
		return conventions.None
	}
	if source, plain := statement.PlainSource(v); plain && v.Parent() == nil {
		return max(source.Ref.Table.Secrecy(source.Column), conventions.Password.Of(source.Column))
	}
	return max(conventions.Secret.Of(v.Name), conventions.Password.Of(v.Name))
}

// SigningKey is attached to a column that a signature is made with.
type SigningKey struct{}

// IsModel implements flow.Model.
func (SigningKey) IsModel() {}
