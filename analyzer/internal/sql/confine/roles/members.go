package roles

import (
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// Heir returns a role that requests may run as, and that has another's privileges and policies by being its
// member, directly or not. It returns "" if there is none.
func Heir(s *ownership.Schema, role string) string {
	members := slices.Sorted(maps.Keys(s.Catalog.Memberships))
	for queue, i := []string{role}, 0; i < len(queue); i++ {
		for _, member := range members {
			if !slices.Contains(s.Catalog.Memberships[member], queue[i]) || slices.Contains(queue, member) {
				continue
			}
			if !IsService(s, member) {
				return member
			}
			queue = append(queue, member)
		}
	}
	return ""
}
