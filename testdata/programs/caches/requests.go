package caches

import "net/http"

func (k *kitchen) replayedUpdate(w http.ResponseWriter, r *http.Request) {
	key := "update " + r.Header.Get("X-Request-Id")
	if method, ok := k.timed.Get(key); ok {
		send(w, method)
		return
	}
	var method string
	k.pool.QueryRow(r.Context(), `UPDATE recipes SET method = trim(method) WHERE org_id = $1 AND id = $2 RETURNING method`, who(r).OrgID, name(r)).Scan(&method)
	k.timed.SetDefault(key, method) // want "shared-cache-key: .*caller's org_id"
	send(w, method)
}

func (k *kitchen) create(r *http.Request) (id int64) {
	k.pool.QueryRow(r.Context(), `INSERT INTO recipes (org_id, name, method) VALUES ($1, $2, '') RETURNING id`, who(r).OrgID, name(r)).Scan(&id)
	return id
}

func (k *kitchen) replayedInsert(w http.ResponseWriter, r *http.Request) {
	key := "insert " + r.Header.Get("X-Request-Id")
	id, ok := k.timed.Get(key)
	if !ok {
		id = k.create(r)
		k.timed.SetDefault(key, id) // want "shared-cache-key: .*caller's org_id"
	}
	send(w, id)
}

func (k *kitchen) replayedInsertByOrg(w http.ResponseWriter, r *http.Request) {
	key := who(r).OrgID + " insert " + r.Header.Get("X-Request-Id")
	id, ok := k.timed.Get(key)
	if !ok {
		id = k.create(r)
		k.timed.SetDefault(key, id)
	}
	send(w, id)
}

func (k *kitchen) orgOnlyWithLanguage(w http.ResponseWriter, r *http.Request) {
	key := "translated " + name(r)
	if language := r.FormValue("language"); language != "" {
		key += who(r).OrgID + language
	}
	found, ok := k.timed.Get(key)
	if !ok {
		found = k.named(r)
		k.timed.SetDefault(key, found) // want "shared-cache-key: .*caller's org_id"
	}
	send(w, found)
}

// orgOnlyForRecipes leaves the principal out of the key just where it reads global data.
func (k *kitchen) orgOnlyForRecipes(w http.ResponseWriter, r *http.Request) {
	key, wantsRecipe := "either "+name(r), r.FormValue("kind") == "recipe"
	if wantsRecipe {
		key += who(r).OrgID
	}
	found, ok := k.timed.Get(key)
	if !ok {
		if wantsRecipe {
			found = k.named(r)
		} else {
			var grams int
			k.pool.QueryRow(r.Context(), `SELECT grams FROM units WHERE name = $1`, name(r)).Scan(&grams)
			found = grams
		}
		k.timed.SetDefault(key, found)
	}
	send(w, found)
}

var counters = map[string]any{}

func increment(counter string) {
	if _, ok := counters[counter]; !ok {
		counters[counter] = 0
	}
	if n, ok := counters[counter].(int); ok {
		counters[counter] = n + 1
	}
}

// counted has a statement between a look-up and a store, in a map that is no cache.
func (k *kitchen) counted(w http.ResponseWriter, r *http.Request) {
	increment("steps")
	found := k.named(r)
	increment("steps")
	send(w, found)
}
