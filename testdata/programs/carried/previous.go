package carried

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

func RemovesPrevious(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for _, id := range r.Form["id"] {
		if previous != "" {
			remove(previous) // want "unchecked-id.*error"
		}
		previous = id
	}
}

func RemovesCheckedPrevious(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for _, id := range r.Form["id"] {
		if !owns(r, id) {
			return
		}
		if previous != "" {
			remove(previous)
		}
		previous = id
	}
}

func ChecksPreviousLate(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for _, id := range r.Form["id"] {
		if previous != "" && owns(r, previous) {
			remove(previous)
		}
		previous = id
	}
}

// ChecksAllButFirst checks one element, and removes another.
func ChecksAllButFirst(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for _, id := range r.Form["id"] {
		if previous != "" {
			if !owns(r, id) {
				return
			}
			remove(previous) // want "unchecked-id.*error"
		}
		previous = id
	}
}

// ChecksOneBehind checks each element an iteration after it has been removed.
func ChecksOneBehind(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for i, id := range r.Form["id"] {
		if i == 0 {
			previous = id
		}
		if !owns(r, previous) {
			return
		}
		remove(id) // want "unchecked-id.*error"
		previous = id
	}
}

func CheckedBeforehand(_ http.ResponseWriter, r *http.Request) {
	for _, id := range r.Form["id"] {
		if !owns(r, id) {
			return
		}
	}
	previous := ""
	for _, id := range r.Form["id"] {
		if previous != "" && owns(r, previous) {
			remove(id)
		}
		previous = id
	}
}

func ByIndex(_ http.ResponseWriter, r *http.Request) {
	ids := r.Form["id"]
	for i := 1; i < len(ids); i++ {
		if !owns(r, ids[i]) {
			return
		}
		remove(ids[i-1]) // want "unchecked-id.*error"
	}
}

func ByCheckedIndex(_ http.ResponseWriter, r *http.Request) {
	ids := r.Form["id"]
	for i := 1; i < len(ids); i++ {
		if !owns(r, ids[i]) || !owns(r, ids[i-1]) {
			return
		}
		remove(ids[i-1])
	}
}

type move struct{ ID, Shelf string }

func moves(r *http.Request) (all []move) {
	json.NewDecoder(r.Body).Decode(&all)
	return all
}

func KeepsPointer(_ http.ResponseWriter, r *http.Request) {
	var last *move
	for _, m := range moves(r) {
		if last != nil {
			remove(last.ID) // want "unchecked-id.*error"
		}
		last = &m
	}
}

func KeepsCheckedPointer(_ http.ResponseWriter, r *http.Request) {
	var last *move
	for _, m := range moves(r) {
		if !owns(r, m.ID) {
			return
		}
		if last != nil {
			remove(last.ID)
		}
		last = &m
	}
}

type queue struct{ held string }

func (q *queue) push(id string) {
	if q.held != "" {
		remove(q.held)
	}
	q.held = id
}

func Held(_ http.ResponseWriter, r *http.Request) {
	var q queue
	for _, id := range r.Form["id"] {
		q.push(id) // want "unchecked-id.*error"
	}
}

// ChecksOncePerShelf lets one crate speak for all that the caller has put on the same shelf.
func ChecksOncePerShelf(_ http.ResponseWriter, r *http.Request) {
	seen := map[string]bool{}
	for _, m := range moves(r) {
		if !seen[m.Shelf] && !owns(r, m.ID) {
			return
		}
		seen[m.Shelf] = true
		remove(m.ID) // want "unchecked-id.*error"
	}
}

func ChecksOncePerCrate(_ http.ResponseWriter, r *http.Request) {
	seen := map[string]bool{}
	for _, m := range moves(r) {
		if !seen[m.ID] && !owns(r, m.ID) {
			return
		}
		seen[m.ID] = true
		remove(m.ID)
	}
}

func OverMap(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for id := range r.Form {
		if previous != "" {
			remove(previous) // want "unchecked-id.*error"
		}
		previous = id
	}
}

func SendsPreviousRow(w http.ResponseWriter, _ *http.Request) {
	rows, err := db.Query(`SELECT label FROM crates`) // want "unscoped-query.*error"
	if err != nil {
		return
	}
	var previous string
	for rows.Next() {
		if previous != "" {
			fmt.Fprintln(w, previous)
		}
		rows.Scan(&previous)
	}
}

func SendsOwnPreviousRow(w http.ResponseWriter, r *http.Request) {
	rows, err := db.Query(`SELECT label FROM crates WHERE team_id = $1`, team(r))
	if err != nil {
		return
	}
	var previous string
	for rows.Next() {
		if previous != "" {
			fmt.Fprintln(w, previous)
		}
		rows.Scan(&previous)
	}
}

func ReturnsPrevious(w http.ResponseWriter, r *http.Request) {
	var labels []string
	var last string
	for _, id := range r.Form["id"] {
		labels, last = append(labels, last), label(id) // want "unchecked-id.*error"
	}
	fmt.Fprintln(w, labels)
}

type importer struct{ started bool }

func (i *importer) take(id string) {
	if !i.started {
		i.started = true
		return
	}
	remove(id)
}

func SkipsHeader(_ http.ResponseWriter, r *http.Request) {
	var i importer
	for _, id := range r.Form["id"] {
		i.take(id) // want "unchecked-id.*error"
	}
}

func ChecksOnce(_ http.ResponseWriter, r *http.Request) {
	checked := false
	allows := func(id string) bool {
		checked = checked || owns(r, id)
		return checked
	}
	for _, id := range r.Form["id"] {
		if !allows(id) {
			return
		}
		remove(id) // want "unchecked-id.*error"
	}
}

func StartsFromChecked(_ http.ResponseWriter, r *http.Request) {
	current := r.PathValue("id")
	if !owns(r, current) {
		return
	}
	for _, next := range r.Form["id"] {
		remove(current) // want "unchecked-id.*error"
		current = next
	}
}

func OverRowsFound(w http.ResponseWriter, _ *http.Request) {
	ids, previous := page(`SELECT id FROM crates`), "" // want "unscoped-query.*error"
	if len(ids) == 0 {
		return
	}
	for _, id := range ids {
		fmt.Fprintln(w, previous)
		previous = id
	}
}

func OverCount(w http.ResponseWriter, r *http.Request) {
	previous := ""
	for range len(r.Form) {
		fmt.Fprintln(w, previous)
		previous = label(r.PathValue("id")) // want "unchecked-id.*error"
	}
}

func OverSequence(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for id := range strings.SplitSeq(r.FormValue("ids"), ",") { // want "unchecked-id.*error"
		if previous != "" {
			remove(previous)
		}
		previous = id
	}
}

// isHex has a loop whose last comparison looks like the test of a range over a number.
func isHex(text string) bool {
	for _, c := range text {
		if !(c >= '0' && c <= '9' || c >= 'a' && c <= 'f') {
			return false
		}
	}
	return true
}

func PassesLoop(_ http.ResponseWriter, r *http.Request) {
	if id := r.PathValue("id"); id != "" && isHex(id) {
		remove(id) // want "unchecked-id.*error"
	}
}
