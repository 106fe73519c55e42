// Package suggest finds the name that someone may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxLength bounds the work of comparing a name.
const maxLength = 300

// Nearest returns the name that is most like the typed one, or "" if none is much like it. The end of a
// name counts first, since it is the qualifiers before it that people leave out or get wrong.
func Nearest(typed string, names []string) string {
	typed = strings.ToLower(typed[max(0, len(typed)-maxLength):])
	var best string
	var bestScore [2]int
	for _, name := range slices.Sorted(slices.Values(names)) {
		folded := strings.ToLower(name)
		slips := levenshtein.ComputeDistance(lastPart(typed), lastPart(folded))
		if slips > 1+len(lastPart(typed))/3 {
			continue
		}
		score := [2]int{slips, levenshtein.ComputeDistance(typed, folded)}
		if strings.HasSuffix(folded, typed) {
			score[1] = 0
		}
		// A name that is right but for a slip or two beats one that only ends alike.
		if score[1] <= 2 {
			score[0] = 0
		}
		if best == "" || cmp.Or(score[0]-bestScore[0], score[1]-bestScore[1]) < 0 {
			best, bestScore = name, score
		}
	}
	return best
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Hint is the end of an error's message that suggests the nearest name, or "".
func Hint(typed string, names []string) string {
	if nearest := Nearest(typed, names); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
