package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// The measures of a drawing, in pixels.
const (
	drawingColumns = 4
	columnWidth    = 330
	rowHeight      = 24
	indentWidth    = 18
	busHeight      = 40
	letterWidth    = 7.3
	maxIndents     = 5
)

// drawing is the tree of the tables that one owner column confines. Its branches flow down columns,
// as in a directory listing, so that it grows in height alone.
type drawing struct {
	Owner                     string
	Width, Height, OwnerWidth int
	Nodes                     []node
	// Lines are SVG paths.
	Lines []string
}

type node struct {
	Table
	Label, Note string
	X, Y, Width int
}

// drawings has the owner with the most tables first.
func (a *Audit) drawings() []drawing {
	owned, children := map[string][]Table{}, map[string][]Table{}
	for _, t := range a.Tables {
		switch {
		case t.root:
			owner := t.Name + "." + t.Owners[0]
			owned[owner] = append(owned[owner], t)
		case len(t.Owners) > 0:
			owned[t.Owners[0]] = append(owned[t.Owners[0]], t)
		case t.Parent != "":
			children[t.Parent] = append(children[t.Parent], t)
		}
	}
	var drawings []drawing
	for _, owner := range slices.Sorted(maps.Keys(owned)) {
		drawings = append(drawings, draw(owner, owned[owner], children))
	}
	slices.SortStableFunc(drawings, func(x, y drawing) int { return cmp.Compare(len(y.Nodes), len(x.Nodes)) })
	return drawings
}

func treeSize(tables []Table, children map[string][]Table) (n int) {
	for _, t := range tables {
		n += 1 + treeSize(children[t.Name], children)
	}
	return n
}

func draw(owner string, tables []Table, children map[string][]Table) drawing {
	const minRows = 6
	d := drawing{Owner: shorten(owner, 40)}
	d.OwnerWidth = textWidth(d.Owner)
	perColumn := max(minRows, (treeSize(tables, children)+drawingColumns-1)/drawingColumns)
	left, rows := 0, 0
	for _, t := range tables {
		if rows >= perColumn {
			left, rows = left+columnWidth, 0
		}
		rows = d.branch(t, children, left, 1, rows, busHeight-8)
		d.Height = max(d.Height, busHeight+rows*rowHeight)
	}
	d.Width = left + columnWidth
	d.Lines = append(d.Lines, fmt.Sprintf("M8 22V%dH%d", busHeight-8, left+8))
	return d
}

// branch draws a table in a row, with a line up to the given height, and its children below it. It
// returns the next free row.
func (d *drawing) branch(t Table, children map[string][]Table, left, depth, row, top int) int {
	indent := min(depth, maxIndents) * indentWidth
	room := int(float64(columnWidth-indent-24) / letterWidth)
	n := node{Table: t, Label: shorten(t.Name, room), X: left + indent, Y: busHeight + row*rowHeight}
	n.Width = textWidth(n.Label)
	if room -= len([]rune(n.Label)); room > 5 {
		n.Note = shorten(t.Via, room)
	}
	d.Nodes = append(d.Nodes, n)
	d.Lines = append(d.Lines, fmt.Sprintf("M%d %dV%dH%d", n.X-10, top, n.Y+10, n.X))
	row++
	for _, child := range children[t.Name] {
		row = d.branch(child, children, left, depth+1, row, n.Y+20)
	}
	return row
}

func textWidth(text string) int { return int(float64(len([]rune(text)))*letterWidth) + 12 }

func shorten(text string, letters int) string {
	if runes := []rune(text); len(runes) > letters {
		return string(runes[:letters-1]) + "…"
	}
	return text
}
