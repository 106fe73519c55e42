package naming

import (
	"strings"
	"unicode"
)

// Words splits a name in snake, kebab or camel case into lower-case words.
func Words(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		} else if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) || startsWord(runes[i+1:])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}

// startsWord reports whether the letters after a capital make a word of it, as in APIKey and not in IDs.
func startsWord(rest []rune) bool {
	return len(rest) > 1 && unicode.IsLower(rest[0]) && unicode.IsLower(rest[1])
}

// Fold makes the spellings of one name equal, such as org_id, orgId and OrgID.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
