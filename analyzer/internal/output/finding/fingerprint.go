package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
)

// Identity is made of what a finding is about and not of where it stands, so it survives moved lines,
// renamed files and reformatting. Baselines of version 1 hold its Digest, so it must never change.
func Identity(rule string, at Place, entry, table, normalizedSQL string) string {
	return fmt.Sprintf("%q", []string{rule, path.Dir(at.File), at.Function, entry, table, normalizedSQL})
}

// Digest is a short name for the nth thing that has an identity.
func Digest(identity string, n int) string {
	sum := sha256.Sum256(fmt.Append(nil, identity, n))
	return hex.EncodeToString(sum[:8])
}
