package carried

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// These loops carry something from one iteration to the next, and check all that they use.

func Deduplicates(_ http.ResponseWriter, r *http.Request) {
	var unique []string
	last := ""
	for _, id := range r.Form["id"] {
		if id == last {
			continue
		}
		if !owns(r, id) {
			return
		}
		unique, last = append(unique, id), id
	}
	for _, id := range unique {
		remove(id)
	}
	remove(last)
}

func ChecksAfterwards(_ http.ResponseWriter, r *http.Request) {
	var earlier []string
	last := ""
	for _, id := range r.Form["id"] {
		if last != "" {
			earlier = append(earlier, last)
		}
		last = id
	}
	for _, id := range r.Form["id"] {
		if !owns(r, id) {
			return
		}
	}
	for _, id := range earlier {
		remove(id)
	}
}

func ChecksEachRun(_ http.ResponseWriter, r *http.Request) {
	checked := ""
	for _, m := range moves(r) {
		if checked == "" || m.ID != checked {
			if !owns(r, m.ID) {
				return
			}
			checked = m.ID
		}
		remove(checked)
	}
}

func ChecksParsed(_ http.ResponseWriter, r *http.Request) {
	previous := 0
	for _, text := range strings.Split(r.FormValue("ids"), ",") {
		id, err := strconv.Atoi(text)
		if err != nil || !owns(r, strconv.Itoa(id)) {
			return
		}
		if previous != 0 {
			remove(strconv.Itoa(previous))
		}
		previous = id
	}
}

func ChecksNeighbours(_ http.ResponseWriter, r *http.Request) {
	ids := r.Form["id"]
	for i := range ids {
		if !owns(r, ids[i]) {
			return
		}
		if i > 0 {
			remove(ids[i-1])
		}
	}
}

func KeepsFirstError(_ http.ResponseWriter, r *http.Request) {
	var failed error
	refuse := func(id string) {
		if failed == nil && !owns(r, id) {
			failed = errors.New(id)
		}
	}
	for _, id := range r.Form["id"] {
		refuse(id)
	}
	for _, id := range r.Form["id"] {
		if failed == nil {
			remove(id)
		}
	}
}

func Retries(w http.ResponseWriter, r *http.Request) {
	id, checked := r.PathValue("id"), false
	attempt := func() string {
		if checked = checked || owns(r, id); !checked {
			return ""
		}
		return label(id)
	}
	for range 3 {
		fmt.Fprint(w, attempt())
	}
}

func FlushesBatches(_ http.ResponseWriter, r *http.Request) {
	var batch []string
	flush := func() {
		for _, id := range batch {
			remove(id)
		}
		batch = nil
	}
	for _, id := range r.Form["id"] {
		if len(batch) > 0 {
			flush()
		}
		if owns(r, id) {
			batch = append(batch, id)
		}
	}
	flush()
}

func OverCheckedSequence(_ http.ResponseWriter, r *http.Request) {
	previous := ""
	for id := range strings.SplitSeq(r.FormValue("ids"), ",") {
		if !owns(r, id) {
			return
		}
		if previous != "" {
			remove(previous)
		}
		previous = id
	}
}
