package naming

import (
	"strings"
	"testing"
)

func TestWordsAndFold(t *testing.T) {
	for _, name := range []string{"org_id", "orgId", "OrgID", "ORG_ID"} {
		if words, folded := strings.Join(Words(name), " "), Fold(name); words != "org id" || folded != "orgid" {
			t.Errorf("%s: words %q, folded %q", name, words, folded)
		}
	}
}

func TestSingular(t *testing.T) {
	for plural, want := range map[string]string{
		"docs": "doc", "companies": "company", "addresses": "address", "boxes": "box", "batches": "batch", "movies": "movie",
		"order_statuses": "order_status", "analyses": "analysis", "sales_people": "sales_person", "quizzes": "quiz",
		"knowledge_bases": "knowledge_base", "drives": "drive", "shelves": "shelf", "caches": "cache", "menus": "menu",
	} {
		if got := Singular(plural); got != want {
			t.Errorf("%s: got %s, want %s", plural, got, want)
		}
	}
	for _, name := range strings.Fields("metadata media quota firmen campus status alias access time_series analysis user") {
		if got := Singular(name); got != name {
			t.Errorf("%s became %s", name, got)
		}
	}
}
