package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func comparePlaces(a, b finding.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// identify sorts findings and gives each its fingerprint. That is made of what the finding is about
// and not of where it stands, so it survives moved lines, renamed files and reformatting. Baselines
// store it: a change to what goes in needs a migration.
func identify(findings []finding.Finding) []finding.Finding {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(comparePlaces(a.Place, b.Place), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Entry, b.Entry), cmp.Compare(a.Message, b.Message))
	})
	seen := map[string]int{}
	for i := range findings {
		f := &findings[i]
		identity := fmt.Sprintf("%q", []string{f.Rule, path.Dir(f.File), f.Function, f.Entry, f.Table, syntax.Normalize(f.SQL)})
		seen[identity]++
		f.Fingerprint = digest(identity, seen[identity])
		f.Fault = digest(cmp.Or(f.Fault, fmt.Sprint(f.Rule, f.Place, f.Message)), 0)
	}
	return findings
}

func digest(identity string, n int) string {
	sum := sha256.Sum256(fmt.Append(nil, identity, n))
	return hex.EncodeToString(sum[:8])
}
