package builders

import (
	"net/http"

	"github.com/georgysavva/scany/v2/pgxscan"
	"github.com/jmoiron/sqlx"
)

type owned struct {
	OrgID int64 `db:"org_id"`
}

type parcel struct {
	owned
	ID    string
	Label string
}

func (s *Server) Prepare() {
	s.find, _ = s.db.Preparex("SELECT label FROM parcels WHERE id = $1")
	s.relabel, _ = s.db.PrepareNamed("UPDATE parcels SET label = :label WHERE id = :id AND org_id = :org_id") // want "ignored-zero-rows"
}

func (s *Server) sqlxRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /in", func(w http.ResponseWriter, r *http.Request) {
		var all []parcel
		text, args, _ := sqlx.In("SELECT * FROM parcels WHERE id IN (?)", r.URL.Query()["id"])
		sqlx.Select(s.db, &all, s.db.Rebind(text), args...) // want "unchecked-id"
		reply(w, all)
	})
	mux.HandleFunc("GET /named-in", func(w http.ResponseWriter, r *http.Request) {
		var all []parcel
		filter := map[string]any{"ids": r.URL.Query()["id"], "org": r.FormValue("org")}
		text, args, _ := sqlx.Named("SELECT * FROM parcels WHERE id IN (:ids) AND org_id = :org", filter)
		text, args, _ = sqlx.In(text, args...)
		s.db.Unsafe().Select(&all, s.db.Rebind(text), args...) // want "principal-from-args"
		reply(w, all)
	})
	mux.HandleFunc("GET /cursor", func(w http.ResponseWriter, r *http.Request) {
		rows, _ := s.db.Queryx("SELECT label FROM parcels") // want "unscoped-query"
		for rows.Next() {
			var label string
			rows.Scan(&label)
			reply(w, label)
		}
	})
	mux.HandleFunc("GET /compared/{id}", func(w http.ResponseWriter, r *http.Request) {
		var p parcel
		if s.db.QueryRowx("SELECT * FROM parcels WHERE id = $1", r.PathValue("id")).StructScan(&p) == nil && p.OrgID == org(r) {
			reply(w, p)
		}
	})
	mux.HandleFunc("GET /prepared/{id}", func(w http.ResponseWriter, r *http.Request) {
		var label string
		s.find.QueryRow(r.PathValue("id")).Scan(&label) // want "unchecked-id"
		reply(w, label)
	})
	mux.HandleFunc("PUT /prepared/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.relabel.Exec(parcel{owned{org(r)}, r.PathValue("id"), "x"})
	})
	mux.HandleFunc("POST /nested", func(w http.ResponseWriter, r *http.Request) {
		arg := struct{ Parcel parcel }{parcel{ID: r.FormValue("parcel")}}
		s.db.NamedExec("INSERT INTO scans (parcel_id, place) VALUES (:parcel.id, 'dock')", arg) // want "foreign-reference"
	})
	mux.HandleFunc("GET /scany", func(w http.ResponseWriter, r *http.Request) {
		var one parcel
		var all []parcel
		pgxscan.Get(r.Context(), s.pool, &one, "SELECT * FROM parcels WHERE id = $1", r.FormValue("id")) // want "unchecked-id"
		rows, _ := s.pool.Query(r.Context(), "SELECT * FROM parcels")                                    // want "unscoped-query"
		pgxscan.ScanAll(&all, rows)
		reply(w, append(all, one))
	})
}
