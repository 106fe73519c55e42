package builders

import (
	"net/http"

	sq "github.com/Masterminds/squirrel"
)

func (s *Server) labels(query sq.Sqlizer) (labels []string) {
	text, args, _ := query.ToSql()
	s.db.Select(&labels, text, args...)
	return labels
}

type ownedBy int64

func (o ownedBy) ToSql() (string, []any, error) { return "org_id = ?", []any{int64(o)}, nil }

func (s *Server) squirrelRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /filtered", func(w http.ResponseWriter, r *http.Request) {
		q := s.psql.Select("label").From("parcels").Where(ownedBy(org(r)))
		if text := r.FormValue("q"); text != "" {
			q = q.Where(sq.Or{sq.Eq{"id": text}, sq.ILike{"label": text}})
		}
		reply(w, s.labels(q.OrderBy(r.FormValue("sort")))) // want "permissive-or: .*written into the text"
	})
	mux.HandleFunc("GET /dropped", func(w http.ResponseWriter, r *http.Request) {
		q := sq.Select("label").From("parcels")
		q.Where(sq.Eq{"org_id": org(r)})
		reply(w, s.labels(q)) // want "unscoped-query"
	})
	mux.HandleFunc("GET /precedence", func(w http.ResponseWriter, r *http.Request) {
		q := sq.Select("label").From("parcels").Where("id = ? OR label = ?", r.FormValue("q"), "x").Where("org_id = ?", org(r))
		reply(w, s.labels(q)) // want "permissive-or"
	})
	mux.HandleFunc("GET /nested", func(w http.ResponseWriter, r *http.Request) {
		own := sq.Select("id").From("parcels").Where(sq.Eq{"org_id": org(r)})
		var place string
		sq.Select("place").From("scans").Where(sq.Expr("parcel_id IN (?)", own)).RunWith(s.db).Scan(&place)
		reply(w, place)
	})
	mux.HandleFunc("POST /parcels", func(w http.ResponseWriter, r *http.Request) {
		sq.Insert("parcels").Columns("label", "org_id").Values("x", r.FormValue("org")).RunWith(s.db).Exec() // want "principal-from-args"
	})
}

func (s *Server) SquirrelWrites(orgID int64, id string, ids []string) {
	sq.Update("parcels").SetMap(sq.Eq{"label": "x"}).Where(sq.Eq{"id": ids}).RunWith(s.db).Exec()      // want "id-only-write" "sql: UPDATE parcels SET label = \? WHERE id IN \(\?\)$"
	sq.ExecWith(s.db, sq.Delete("parcels").Where(sq.And{sq.Eq{"id": id, "org_id": orgID}}))            // want "ignored-zero-rows"
	sq.Delete("parcels").Prefix("WITH x AS (SELECT ?)", 1).Suffix("RETURNING id").RunWith(s.db).Exec() // want "sql: WITH x AS \(SELECT \?\) DELETE FROM parcels RETURNING id$"
	sq.Delete("parcels").Where(sq.NotEq{"label": nil}).RunWith(s.db).Exec()                            // want "sql: DELETE FROM parcels WHERE label IS NOT NULL$"
}

// Narrowed is given a builder that may be confined already.
func (s *Server) Narrowed(q sq.DeleteBuilder, id string) {
	q.Where(sq.Eq{"id": id}).RunWith(s.db).Exec() // want "unreadable"
}

func (s *Server) Replaces(id string) {
	sq.Insert("scans").Options("OR REPLACE").Columns("id").Values(id).RunWith(s.db).Exec() // want "sql: REPLACE INTO scans"
}
