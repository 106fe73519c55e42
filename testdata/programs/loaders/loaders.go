// Package loaders reads caches that were made with the function that fills them.
package loaders

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"

	"github.com/bluele/gcache"
	"github.com/golang/groupcache"
	"github.com/jellydator/ttlcache/v3"
)

type recipe struct {
	OrgID  int64
	Method string
}

func Routes(db *sql.DB) http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, serve func(w http.ResponseWriter, r *http.Request, org int64)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var org int64
			if db.QueryRow(`SELECT org_id FROM sessions WHERE token = $1`, r.Header.Get("Authorization")).Scan(&org) == nil {
				serve(w, r, org)
			}
		})
	}
	load := func(id any) (found recipe) {
		db.QueryRow(`SELECT org_id, method FROM recipes WHERE id = $1`, id).Scan(&found.OrgID, &found.Method)
		return found
	}

	built := gcache.New(64).LRU().LoaderFunc(func(id any) (any, error) { return load(id), nil }).Build()
	handle("GET /built/{id}", func(w http.ResponseWriter, r *http.Request, _ int64) {
		found, _ := built.Get(r.PathValue("id")) // want "unchecked-id"
		fmt.Fprint(w, found)
	})
	handle("GET /compared/{id}", func(w http.ResponseWriter, r *http.Request, org int64) {
		if found, _ := built.Get(r.PathValue("id")); found.(recipe).OrgID == org {
			fmt.Fprint(w, found)
		}
	})

	fill := func(c *ttlcache.Cache[string, recipe], id string) *ttlcache.Item[string, recipe] {
		return c.Set(id, load(id), ttlcache.DefaultTTL)
	}
	timed := ttlcache.New(ttlcache.WithLoader(ttlcache.LoaderFunc[string, recipe](fill)))
	handle("GET /timed/{id}", func(w http.ResponseWriter, r *http.Request, _ int64) {
		fmt.Fprint(w, timed.Get(r.PathValue("id")).Value()) // want "unchecked-id"
	})

	group := groupcache.NewGroup("methods", 1<<20, groupcache.GetterFunc(func(_ context.Context, id string, sink groupcache.Sink) error {
		return sink.SetString(load(id).Method)
	}))
	handle("GET /grouped/{id}", func(w http.ResponseWriter, r *http.Request, _ int64) {
		var method string
		group.Get(r.Context(), r.PathValue("id"), groupcache.StringSink(&method)) // want "undecided"
		fmt.Fprint(w, method)
	})
	return mux
}
