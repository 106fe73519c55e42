package models

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// JoinText is the flow.Format of strings.Join.
func JoinText(r *flow.Renderer, a []*flow.Value) string {
	if a[0].Kind == flow.Converted && a[0].Has&flow.FromCaller != 0 {
		// What is known of one piece of the caller's text says nothing of them all.
		return r.Hole(a[0])
	}
	elements, _ := r.Spread(a[0])
	var parts []string
	for _, element := range elements {
		if r.Decide(element) != nil {
			parts = append(parts, r.Text(element))
		}
	}
	return strings.Join(parts, r.Text(a[1]))
}

// LazyText returns text that is worked out when the statement runs, from the given values.
func LazyText(text func(r *flow.Renderer) string, from ...*flow.Value) *flow.Value {
	return flow.Formatted("SQL", func(r *flow.Renderer, _ []*flow.Value) string { return text(r) }, from...)
}

// EachText renders the elements of a list that exist under the present decisions.
func EachText(r *flow.Renderer, list *flow.Value, text func(*flow.Renderer, *flow.Value) string) []string {
	elements, _ := r.Spread(list)
	var texts []string
	for _, element := range elements {
		if element = r.Decide(element); element != nil {
			texts = append(texts, text(r, element))
		}
	}
	return texts
}

// JoinFilled joins the texts that are not blank.
func JoinFilled(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }), separator)
}

// FileText returns the content of one of the project's files, if it can be read.
func (e *Env) FileText(name string) *flow.Value {
	const maxSize = 1 << 20
	if info, err := fs.Stat(e.Files, name); err != nil || info.Size() > maxSize {
		return flow.Unknown()
	}
	content, err := fs.ReadFile(e.Files, name)
	if err != nil {
		return flow.Unknown()
	}
	return flow.Text(strings.TrimPrefix(string(content), "\uFEFF"))
}
