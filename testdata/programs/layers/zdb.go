package layers

import (
	"net/http"

	"zgo.at/zdb"
)

func (s *Server) zdbRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /zdb/open/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		zdb.Get(r.Context(), &d, "SELECT * FROM docs WHERE id = ?", r.PathValue("id")) // want "unchecked-id"
		reply(w, d)
	})
	mux.HandleFunc("GET /zdb/own", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		zdb.Select(r.Context(), &all, "load:docs", map[string]any{"org": org(r), "order": zdb.SQL("title")}) // want "sql: .* ORDER BY title$"
		reply(w, all)
	})
	mux.HandleFunc("GET /zdb/all", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		zdb.Select(r.Context(), &all, "load:docs", map[string]any{"org": 0, "order": zdb.SQL("id")}) // want "unscoped-query"
		reply(w, all)
	})
	mux.HandleFunc("DELETE /zdb/delete/{id}", func(w http.ResponseWriter, r *http.Request) {
		zdb.Exec(r.Context(), "DELETE FROM docs WHERE id = ?", r.PathValue("id")) // want "unchecked-id" "id-only-write"
	})
}
