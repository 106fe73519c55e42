// Package credentials tells which of a caller's values may be proof of identity, by where they come from and their names.
package credentials

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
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

// IsHandshake reports whether a value is one that the server gave to an identity provider, and has come back.
func IsHandshake(v *flow.Value) bool {
	return v.Source == flow.FromCaller && conventions.Handshake.Matches(v.Name)
}
