// Package docs holds the pages of the manual that the command prints.
package docs

import (
	"embed"
	"regexp"
	"strings"
)

//go:embed rules/*.md
var pages embed.FS

// RulePage returns the Markdown text of a rule's page.
func RulePage(rule string) (string, error) {
	text, err := pages.ReadFile("rules/" + rule + ".md")
	return string(text), err
}

var link = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)

// RuleDescription returns, as plain text, the first paragraph of what a rule's page says that it reports
// and of why. It is empty for a rule with no page.
func RuleDescription(rule string) string {
	page, _ := RulePage(rule)
	var words []string
	for _, heading := range []string{"## What it reports\n\n", "## Why\n\n"} {
		_, section, _ := strings.Cut(strings.ReplaceAll(page, "\r\n", "\n"), heading)
		section, _, _ = strings.Cut(section, "\n\n#")
		paragraph, rest, _ := strings.Cut(section, "\n\n")
		if strings.HasSuffix(paragraph, ":") {
			list, _, _ := strings.Cut(rest, "\n\n")
			paragraph += " " + list
		}
		words = append(words, strings.Fields(link.ReplaceAllString(paragraph, "$1"))...)
	}
	return strings.Join(words, " ")
}
