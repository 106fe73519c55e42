// Package docs holds the pages of the manual that the command prints.
package docs

import "embed"

//go:embed rules/*.md
var pages embed.FS

// RulePage returns the Markdown text of a rule's page.
func RulePage(rule string) (string, error) {
	text, err := pages.ReadFile("rules/" + rule + ".md")
	return string(text), err
}
