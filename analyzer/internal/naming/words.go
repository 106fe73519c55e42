package naming

import (
	"strings"
	"unicode"
)

// Words splits a name in snake, kebab or camel case into lower-case words.
func Words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Fields(spaced.String())
}

// Fold makes the spellings of one name equal, such as org_id, orgId and OrgID.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
