package main

import (
	"bytes"
	"io"
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5/middleware"
)

var answers sync.Map

// replayed keeps a copy of each response, which a library's writer makes.
func replayed(w http.ResponseWriter, r *http.Request) {
	if answer, ok := answers.Load(r.FormValue("request")); ok {
		w.Write(answer.([]byte))
		return
	}
	var answer bytes.Buffer
	copying := middleware.NewWrapResponseWriter(w, 1)
	copying.Tee(&answer)
	var name string
	DB.QueryRow(`SELECT name FROM kites WHERE team_id = $1`, Team(r.Context())).Scan(&name)
	io.WriteString(copying, name)
	answers.Store(r.FormValue("request"), answer.Bytes()) // want "shared-cache-key"
}
