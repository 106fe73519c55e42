package naming

import (
	"fmt"
	"strings"
	"sync"

	"github.com/jinzhu/inflection"
)

// endings are those that the library gets wrong in the names of tables, with their singulars. The first
// that fits counts. They are not added to the library, whose rules are global and must stay those that
// ORMs name tables by.
var endings = [][2]string{
	{"people", "person"}, {"children", "child"}, {"indices", "index"}, {"shelves", "shelf"}, {"ves", "ve"},
	{"bases", "base"}, {"caches", "cache"}, {"campuses", "campus"}, {"menus", "menu"}, {"skus", "sku"},
	{"us", "us"}, {"sis", "sis"},
}

// singulars remembers answers, since the library tries a hundred expressions for each.
var singulars sync.Map

// Singular returns the singular of a lower-case name.
func Singular(name string) string {
	for _, e := range endings {
		if stem, ok := strings.CutSuffix(name, e[0]); ok {
			return stem + e[1]
		}
	}
	if !strings.HasSuffix(name, "s") {
		// The library would make metadatum of metadata, and firman of firmen.
		return name
	}
	answer, ok := singulars.Load(name)
	if !ok {
		answer = inflection.Singular(name)
		singulars.Store(name, answer)
	}
	return answer.(string)
}

// Count spells a number of things.
func Count(n int, thing string) string {
	if n != 1 {
		thing = inflection.Plural(thing)
	}
	return fmt.Sprintf("%d %s", n, thing)
}
