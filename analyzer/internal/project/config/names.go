package config

import (
	"regexp"
	"strings"
)

// decoration is what Go's tools and its source add to a name: type arguments, the brackets and star of a
// receiver or a call, and the suffix of a method value.
var decoration = regexp.MustCompile(`\[.*\]|[(*)]|-fm$`)

// Canonical spells a qualified name as the engine does, as in example.com/app/store.Store.Get. What
// follows an equals sign is a value, and is kept.
func Canonical(name string) string {
	subject, _, _ := strings.Cut(name, "=")
	return strings.TrimSpace(decoration.ReplaceAllString(subject, "")) + name[len(subject):]
}
