// Package entclient uses a client that ent v0.14.6 generated, with the feature sql/upsert. It has no DDL.
package entclient

import (
	"context"
	"database/sql"
	"encoding/json"
	"log"
	"net/http"
	"strconv"

	entsql "entgo.io/ent/dialect/sql"

	"example.com/testdata/programs/entclient/ent"
	"example.com/testdata/programs/entclient/ent/box"
	"example.com/testdata/programs/entclient/ent/predicate"
	"example.com/testdata/programs/entclient/ent/shelf"
)

type Server struct {
	db     *sql.DB
	client *ent.Client
}

type orgKey struct{}

func org(r *http.Request) int { return r.Context().Value(orgKey{}).(int) }

func id(r *http.Request) int {
	n, _ := strconv.Atoi(r.PathValue("id"))
	return n
}

func reply(w http.ResponseWriter, v any) { json.NewEncoder(w).Encode(v) }

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /shelves/{id}", func(w http.ResponseWriter, r *http.Request) {
		reply(w, s.client.Shelf.GetX(r.Context(), id(r))) // want "unchecked-id"
	})
	mux.HandleFunc("POST /taken/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.client.Shelf.Create().SetOrg(org(r)).AddBoxIDs(id(r)).ExecX(r.Context()) // want "unchecked-id.*UPDATE of boxes" "id-only-write"
	})
	mux.HandleFunc("POST /moved/{id}", func(w http.ResponseWriter, r *http.Request) {
		b := s.client.Box.Query().Where(box.ID(id(r)), box.HasShelfWith(shelf.Org(org(r)))).OnlyX(r.Context())
		s.client.Shelf.Create().SetOrg(org(r)).AddBoxes(b).ExecX(r.Context()) // want "proved: POST /moved" "id-only-write"
	})
	mux.HandleFunc("GET /compared/{id}", func(w http.ResponseWriter, r *http.Request) {
		if v, err := s.client.Shelf.Get(r.Context(), id(r)); err == nil && v.Org == org(r) {
			reply(w, v.QueryBoxes().AllX(r.Context()))
		}
	})
	mux.HandleFunc("GET /boxes", func(w http.ResponseWriter, r *http.Request) {
		filters := []predicate.Box{box.HasShelfWith(shelf.Org(org(r)))}
		if r.FormValue("some") != "" {
			filters = append(filters, box.IDIn(1, id(r)))
		}
		reply(w, s.client.Box.Query().Where(filters...).Limit(10).AllX(r.Context())) // want "sql: SELECT \* FROM boxes WHERE \(shelf_boxes IN \(SELECT id FROM shelves WHERE org_id = \?\)\)"
	})
	mux.HandleFunc("GET /neighbour/{id}", func(w http.ResponseWriter, r *http.Request) {
		b := s.client.Box.Query().Where(box.ID(id(r))).WithShelf().OnlyX(r.Context())
		if s.client.Shelf.Query().Where(shelf.ID(b.Edges.Shelf.ID), shelf.Org(org(r))).ExistX(r.Context()) {
			reply(w, b)
			reply(w, s.client.Box.Query().Where(box.HasShelfWith(shelf.ID(b.Edges.Shelf.ID))).AllX(r.Context())) // want "sql: .*WHERE \(shelf_boxes = \?\)$" "proved: GET /neighbour"
		}
	})
	mux.HandleFunc("GET /children/{id}", func(w http.ResponseWriter, r *http.Request) {
		reply(w, s.client.Shelf.Query().Where(shelf.ID(id(r))).WithBoxes().OnlyX(r.Context()).Edges.Boxes) // want "unchecked-id"
	})
	mux.HandleFunc("GET /own-children", func(w http.ResponseWriter, r *http.Request) {
		reply(w, s.client.Shelf.Query().Where(shelf.Org(org(r))).WithBoxes().AllX(r.Context())) // want "proved: GET /own-children: .*boxes.shelf_boxes"
	})
	mux.HandleFunc("GET /handwritten", func(w http.ResponseWriter, r *http.Request) {
		either := func(s *entsql.Selector) {
			s.Where(entsql.Or(entsql.EQ(s.C("org_id"), org(r)), entsql.In(s.C("id"), id(r))))
		}
		own := func(s *entsql.Selector) { s.Where(entsql.EQ(s.C("org_id"), org(r))) }
		reply(w, s.client.Shelf.Query().Where(own).AllX(r.Context()))    // want "sql: .*WHERE \(org_id = \?\)$"
		reply(w, s.client.Shelf.Query().Where(either).AllX(r.Context())) // want "permissive-or"
	})
	mux.HandleFunc("GET /count", func(w http.ResponseWriter, r *http.Request) {
		reply(w, s.client.Box.Query().CountX(r.Context())) // want "unscoped-query"
	})
	mux.HandleFunc("GET /either/{id}", func(w http.ResponseWriter, r *http.Request) {
		all, _ := s.client.Shelf.Query().Where(shelf.Or(shelf.Org(org(r)), shelf.ID(id(r)))).All(r.Context()) // want "permissive-or"
		reply(w, all)
	})
	mux.HandleFunc("POST /shelves/{id}/boxes", func(w http.ResponseWriter, r *http.Request) {
		s.client.Box.Create().SetShelfID(id(r)).Save(r.Context()) // want "foreign-reference"
	})
	mux.HandleFunc("POST /own/{id}/boxes", func(w http.ResponseWriter, r *http.Request) {
		if s.client.Shelf.Query().Where(shelf.ID(id(r)), shelf.Org(org(r))).ExistX(r.Context()) {
			s.client.Box.Create().SetShelfID(id(r)).Save(r.Context())
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n int
		if s.db.QueryRow("SELECT org_id FROM sessions WHERE token_hash = $1", r.Header.Get("Authorization")).Scan(&n) == nil {
			mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), orgKey{}, n)))
		}
	})
}

func (s *Server) Drop(ctx context.Context, id int) error {
	return s.client.Shelf.DeleteOneID(id).Exec(ctx) // want "id-only-write"
}

func (s *Server) DropOwn(ctx context.Context, org, id int) error {
	return s.client.Shelf.DeleteOneID(id).Where(shelf.Org(org)).Exec(ctx)
}

func (s *Server) DropUncounted(ctx context.Context, org, id int) error {
	_, err := s.client.Shelf.Delete().Where(shelf.ID(id), shelf.Org(org)).Exec(ctx) // want "ignored-zero-rows"
	return err
}

// LogWrites installs a hook that neither narrows nor examines a write, so it hides none.
func (s *Server) LogWrites() {
	s.client.Use(func(next ent.Mutator) ent.Mutator {
		return ent.MutateFunc(func(ctx context.Context, m ent.Mutation) (ent.Value, error) {
			log.Print(m.Op(), m.Type())
			return next.Mutate(ctx, m)
		})
	})
}

func (s *Server) Upserts(ctx context.Context, org int) {
	create := func() *ent.ShelfCreate { return s.client.Shelf.Create().SetOrg(org) }
	key := entsql.ConflictColumns("id")
	create().OnConflictColumns("id").UpdateOrg().ExecX(ctx)                                             // want "sql: .*ON CONFLICT \(id\) DO UPDATE SET org_id = excluded.org_id$"
	create().OnConflict(key).SetOrg(1).ExecX(ctx)                                                       // want "sql: .*ON CONFLICT \(id\) DO UPDATE SET org_id = \?$"
	create().OnConflict(key, entsql.ResolveWithNewValues()).ExecX(ctx)                                  // want "sql: .*DO UPDATE SET org_id = excluded.org_id$"
	create().OnConflict(key, entsql.UpdateWhere(entsql.EQ("org_id", org))).UpdateNewValues().ExecX(ctx) // want "sql: .*DO UPDATE SET .* WHERE org_id = \?$"
	create().OnConflict(key).DoNothing().ExecX(ctx)                                                     // want "sql: INSERT INTO shelves \(org_id\) VALUES \(\?\)$"
}
