package carried

import (
	"fmt"
	"net/http"
)

func page(query string, args ...any) (ids []string) {
	rows, err := db.Query(query, args...)
	for err == nil && rows.Next() {
		var id string
		rows.Scan(&id)
		ids = append(ids, id)
	}
	return ids
}

func loosePage(team int64, after string) []string {
	if after == "" {
		return page(`SELECT id FROM crates WHERE team_id = $1 ORDER BY id LIMIT 50`, team)
	}
	return page(`SELECT id FROM crates WHERE id > $1 ORDER BY id LIMIT 50`, after)
}

func ownPage(team int64, after string) []string {
	if after == "" {
		return page(`SELECT id FROM crates WHERE team_id = $1 ORDER BY id LIMIT 50`, team)
	}
	return page(`SELECT id FROM crates WHERE team_id = $1 AND id > $2 ORDER BY id LIMIT 50`, team, after)
}

func Exports(w http.ResponseWriter, r *http.Request) {
	var all []string
	for after := ""; ; {
		ids := loosePage(team(r), after) // want "unscoped-query.*error"
		if len(ids) == 0 {
			break
		}
		all, after = append(all, ids...), ids[len(ids)-1]
	}
	fmt.Fprintln(w, all)
}

func ExportsOwn(w http.ResponseWriter, r *http.Request) {
	var all []string
	for after := ""; ; {
		ids := ownPage(team(r), after)
		if len(ids) == 0 {
			break
		}
		all, after = append(all, ids...), ids[len(ids)-1]
	}
	fmt.Fprintln(w, all)
}

func numberedPage(team int64, n int) []string {
	if n == 0 {
		return page(`SELECT id FROM crates WHERE team_id = $1 LIMIT 50`, team)
	}
	return page(`SELECT id FROM crates LIMIT 50 OFFSET $1`, 50*n)
}

func ExportsByNumber(w http.ResponseWriter, r *http.Request) {
	for n := 0; n < 100; n++ {
		fmt.Fprintln(w, numberedPage(team(r), n)) // want "unscoped-query.*error"
	}
}

type filter struct {
	Team  int64
	Mine  bool
	After string
}

func (f filter) find() []string {
	if !f.Mine {
		return page(`SELECT id FROM crates WHERE id > $1`, f.After)
	}
	return page(`SELECT id FROM crates WHERE id > $1 AND team_id = $2`, f.After, f.Team)
}

func LosesFilter(w http.ResponseWriter, r *http.Request) {
	f := filter{Team: team(r), Mine: true}
	for more := true; more; {
		ids := f.find() // want "unscoped-query.*error"
		fmt.Fprintln(w, ids)
		if more = len(ids) > 0; more {
			f = filter{After: ids[0]}
		}
	}
}

func KeepsFilter(w http.ResponseWriter, r *http.Request) {
	f := filter{Team: team(r), Mine: true}
	for more := true; more; {
		ids := f.find()
		fmt.Fprintln(w, ids)
		if more = len(ids) > 0; more {
			f.After = ids[0]
		}
	}
}
