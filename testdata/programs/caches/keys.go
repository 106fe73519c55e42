package caches

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	lru "github.com/hashicorp/golang-lru/v2"
)

func (k *kitchen) lazyMap(w http.ResponseWriter, r *http.Request) {
	found, ok := k.lazy[name(r)]
	if !ok {
		if k.lazy == nil {
			k.lazy = map[string]recipe{}
		}
		found = k.named(r)
		k.lazy[name(r)] = found // want "shared-cache-key: .*recipes depends on the caller's org_id"
	}
	send(w, found)
}

var everything sync.Map

func (k *kitchen) globalMap(w http.ResponseWriter, r *http.Request) {
	found, ok := everything.Load(r.URL.Path)
	if !ok {
		found, _ = everything.LoadOrStore(r.URL.Path, k.named(r)) // want "shared-cache-key"
	}
	send(w, found)
}

func (k *kitchen) throughWrapper(w http.ResponseWriter, r *http.Request) {
	send(w, k.wrapped.remember(name(r), func() recipe { return k.named(r) })) // want "shared-cache-key"
}

func (k *kitchen) inRedis(w http.ResponseWriter, r *http.Request) {
	var found recipe
	if text, err := k.redis.Get(r.Context(), "recipe:"+name(r)).Bytes(); err == nil && json.Unmarshal(text, &found) == nil {
		send(w, found)
		return
	}
	text, _ := json.Marshal(k.named(r))
	k.redis.Set(r.Context(), "recipe:"+name(r), text, time.Minute) // want "shared-cache-key"
	w.Write(text)
}

func (k *kitchen) inRedisByOrg(w http.ResponseWriter, r *http.Request) {
	method, err := k.redis.HGet(r.Context(), "recipes:"+name(r), who(r).OrgID).Result()
	if err != nil {
		method = k.named(r).Method
		k.redis.HSet(r.Context(), "recipes:"+name(r), who(r).OrgID, method)
	}
	send(w, method)
}

func (k *kitchen) inFlight(w http.ResponseWriter, r *http.Request) {
	found, _, _ := k.flight.Do(name(r), func() (any, error) { return k.named(r), nil }) // want "shared-cache-key"
	send(w, found)
}

func (k *kitchen) inFlightByOrg(w http.ResponseWriter, r *http.Request) {
	found, _, _ := k.flight.Do(who(r).OrgID+"/"+name(r), func() (any, error) { return k.named(r), nil })
	send(w, found)
}

func (k *kitchen) hashedKey(w http.ResponseWriter, r *http.Request) {
	h := sha256.New()
	h.Write([]byte(who(r).OrgID))
	h.Write([]byte(name(r)))
	key := hex.EncodeToString(h.Sum(nil))
	found, ok := k.timed.Get(key)
	if !ok {
		found = k.named(r)
		k.timed.SetDefault(key, found)
	}
	send(w, found)
}

func (k *kitchen) hitCompared(w http.ResponseWriter, r *http.Request) {
	found, ok := k.compared[name(r)]
	if !ok || found.OrgID != who(r).OrgID {
		found = k.named(r)
		k.compared[name(r)] = found
	}
	send(w, found)
}

func (k *kitchen) missChecked(w http.ResponseWriter, r *http.Request) {
	found, ok := k.checkedOnMiss[name(r)]
	if !ok {
		err := k.pool.QueryRow(r.Context(), `SELECT org_id, method FROM recipes WHERE id = $1`, name(r)).Scan(&found.OrgID, &found.Method)
		if err != nil || found.OrgID != who(r).OrgID {
			return
		}
		k.checkedOnMiss[name(r)] = found // want "shared-cache-key"
	}
	send(w, found)
}

func (k *kitchen) mapPerOrg(w http.ResponseWriter, r *http.Request) {
	own := k.perOrg[who(r).OrgID]
	if own == nil {
		own = map[string]recipe{}
		k.perOrg[who(r).OrgID] = own
	}
	if _, ok := own[name(r)]; !ok {
		own[name(r)] = k.named(r)
	}
	send(w, own[name(r)])
}

func (k *kitchen) oneRequest(w http.ResponseWriter, r *http.Request) {
	seen, _ := lru.New[string, recipe](8)
	found, ok := seen.Get(name(r))
	if !ok {
		found = k.named(r)
		seen.Add(name(r), found)
	}
	send(w, found)
}

func (k *kitchen) globalData(w http.ResponseWriter, r *http.Request) {
	if grams, ok := k.timed.Get("unit " + name(r)); ok {
		send(w, grams)
		return
	}
	var grams int
	k.pool.QueryRow(r.Context(), `SELECT grams FROM units WHERE name = $1`, name(r)).Scan(&grams)
	k.timed.SetDefault("unit "+name(r), grams)
	send(w, grams)
}

func (k *kitchen) personalByOrg(w http.ResponseWriter, r *http.Request) {
	if url, ok := k.timed.Get("bookmark " + who(r).OrgID); ok {
		send(w, url)
		return
	}
	var url string
	k.pool.QueryRow(r.Context(), `SELECT url FROM bookmarks WHERE org_id = $1 AND user_id = $2`, who(r).OrgID, who(r).UserID).Scan(&url)
	k.timed.SetDefault("bookmark "+who(r).OrgID, url) // want "shared-cache-key: .*caller's user_id"
	send(w, url)
}

func (k *kitchen) checkedSelector(w http.ResponseWriter, r *http.Request) {
	org := chi.URLParam(r, "org")
	if k.role(r.Context(), cook{who(r).UserID, org}) == "" {
		return
	}
	if n, ok := k.timed.Get("count " + org); ok {
		send(w, n)
		return
	}
	var n int
	k.pool.QueryRow(r.Context(), `SELECT count(*) FROM recipes WHERE org_id = $1`, org).Scan(&n)
	k.timed.SetDefault("count "+org, n)
	send(w, n)
}
