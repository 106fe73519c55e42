package baseline

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// The release that wrote version 1 knew no questions, and of all the statements that one value of the
// caller's reached on a route it reported the first.

func (e Entry) isVersion1() bool { return e.Statement == "" }

// maxTwins is the most findings that are taken to have differed in nothing but their line.
const maxTwins = 32

// fingerprints reports whether the entry was written for this SQL. The entry holds all else that its
// fingerprint was made of, under the names of that time.
func (e Entry) fingerprints(sql string) bool {
	identity := finding.Identity(e.Rule, e.place(), e.Entry, e.Table, sql)
	for n := 1; n <= maxTwins; n++ {
		if finding.Digest(identity, n) == e.Fingerprint {
			return true
		}
	}
	return false
}

// crossesInVersion1 reports whether a rule is one of those of which only the first that applied was reported.
func crossesInVersion1(rule string) bool {
	return slices.Contains([]string{
		"principal-from-args", "unchecked-id", "unscoped-query", "permissive-or", "tenant-move", "unscoped-upsert", "foreign-reference",
	}, rule)
}

// acceptUnreported accepts and returns what the finding on the first statement used to stand for: the rest
// of its fault on the same route, and the other questions about that statement.
func acceptUnreported(first *candidate, candidates []*candidate) (accepted []*candidate) {
	if first.Entry.Entry == "" || !crossesInVersion1(first.Rule) && !first.of.IsQuestion() {
		return nil
	}
	for _, c := range candidates {
		if c.accepted || c.Entry.Entry != first.Entry.Entry || c.Severity == finding.Error && first.Severity != finding.Error {
			continue
		}
		sameFault := c.of.Fault == first.of.Fault && (crossesInVersion1(c.Rule) || c.of.IsQuestion())
		if sameFault || c.of.IsQuestion() && c.sql == first.sql {
			c.accepted, accepted = true, append(accepted, c)
		}
	}
	return accepted
}
