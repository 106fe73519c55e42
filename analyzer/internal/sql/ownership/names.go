package ownership

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// ownerKind says whether an owner is a person or a tenant.
type ownerKind uint8

const (
	nobody ownerKind = iota
	tenant
	person
)

var (
	// userNouns are what the table of users is called, the likeliest first.
	userNouns = []string{"user", "appuser", "authuser", "useraccount", "account", "profile", "person", "member", "identity"}

	keySuffixes = []string{"uuid", "guid", "ulid", "uid", "id", "identifier"}
	// labelSuffixes identify a tenant in schemas that have no surrogate key for it.
	labelSuffixes = []string{"hash", "slug", "key", "code", "ref", ""}
)

// OwnerLikeName reports whether a column, field, argument or header is named like an owner column,
// in any spelling: workspace_id, workspaceId, OrgID, X-Tenant-ID, tenant.
func OwnerLikeName(name string) bool {
	parts := naming.Words(name)
	if len(parts) > 1 && slices.Contains([]string{"x", "current", "active"}, parts[0]) {
		parts = parts[1:]
	}
	folded := strings.Join(parts, "")
	if tenantLabel(folded) != "" || folded == "createdby" || folded == "ownedby" {
		return true
	}
	return slices.ContainsFunc(stems(folded), func(stem string) bool {
		return conventions.Tenant.Lists(stem) || conventions.Group.Lists(stem) || conventions.Holder.Lists(stem) || conventions.Creator.Lists(stem)
	})
}

// fold makes tenant_id equal to tenantid, which is what SQL leaves of tenantId.
func fold(column string) string { return naming.Fold(usual(column)) }

// usual spells a key in the usual way: user_id for fk_user_id, f_user_id and id_user.
func usual(column string) string {
	prefix, rest, _ := strings.Cut(column, "_")
	switch {
	case prefix == "id" && (conventions.Tenant.Lists(rest) || conventions.Group.Lists(rest) || conventions.Holder.Lists(rest)):
		return rest + "_id"
	case (len(prefix) == 1 || prefix == "fk") && len(rest) > len("uuid") && strings.HasSuffix(rest, "id"):
		return rest
	}
	return column
}

// stems returns what a folded name may be the key of: "menuid" gives "men" and "menu".
func stems(folded string) []string {
	var found []string
	for _, suffix := range keySuffixes {
		if stem, ok := strings.CutSuffix(folded, suffix); ok && stem != "" {
			found = append(found, stem)
		}
	}
	return found
}

// keyStem returns the words before the _id of a column that is plainly named as a key.
func keyStem(column string) []string {
	parts := naming.Words(usual(column))
	if n := len(parts); n > 1 && slices.Contains(keySuffixes, parts[n-1]) {
		return parts[:n-1]
	}
	return nil
}

// tenantLabel returns the tenant word of a name such as workspace_slug or tenant, or "".
func tenantLabel(folded string) string {
	for _, suffix := range labelSuffixes {
		if stem, ok := strings.CutSuffix(folded, suffix); ok && conventions.Tenant.Lists(stem) {
			return stem
		}
	}
	return ""
}

// ownerWord returns the word of the set that a column is the key of, or "".
func ownerWord(column string, set *conventions.Convention) string {
	folded := fold(column)
	for _, stem := range stems(folded) {
		if set.Lists(stem) {
			return stem
		}
	}
	if set.Lists(folded) && strings.HasSuffix(folded, "by") {
		return folded
	}
	return ""
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}
