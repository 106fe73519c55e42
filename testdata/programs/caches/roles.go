package caches

import (
	"fmt"
	"net/http"
	"time"
)

func (k *kitchen) roleForGood(w http.ResponseWriter, r *http.Request) {
	role, ok := k.recent.Get(who(r))
	if !ok {
		role = k.role(r.Context(), who(r))
		k.recent.Add(who(r), role) // want "stale-permission-cache: .*depends on org_members"
	}
	send(w, role)
}

func (k *kitchen) roleEvicted(w http.ResponseWriter, r *http.Request) {
	role, ok := k.evicted.Get(who(r))
	if !ok {
		role = k.role(r.Context(), who(r))
		k.evicted.Add(who(r), role)
	}
	send(w, role)
}

func (k *kitchen) MembershipChanged(c cook) {
	k.evicted.Remove(c)
	k.epoch++
}

func (k *kitchen) roleBriefly(w http.ResponseWriter, r *http.Request) {
	role, ok := k.brief.Get(who(r))
	if !ok {
		role = k.role(r.Context(), who(r))
		k.brief.Add(who(r), role)
	}
	send(w, role)
}

func (k *kitchen) roleVersioned(w http.ResponseWriter, r *http.Request) {
	key := fmt.Sprint(who(r), k.epoch)
	role, ok := k.versioned.Load(key)
	if !ok {
		role = k.role(r.Context(), who(r))
		k.versioned.Store(key, role)
	}
	send(w, role)
}

func (k *kitchen) owns(r *http.Request) bool {
	var one int
	return k.pool.QueryRow(r.Context(), `SELECT 1 FROM recipes WHERE id = $1 AND org_id = $2`, name(r), who(r).OrgID).Scan(&one) == nil
}

func (k *kitchen) sendMethod(w http.ResponseWriter, r *http.Request) {
	var method string
	k.pool.QueryRow(r.Context(), `SELECT method FROM recipes WHERE id = $1`, name(r)).Scan(&method)
	send(w, method)
}

func (k *kitchen) verdictByRecipe(w http.ResponseWriter, r *http.Request) {
	allowed, ok := k.verdicts.Load(name(r))
	if !ok {
		allowed = k.owns(r)
		k.verdicts.Store(name(r), allowed) // want "shared-cache-key"
	}
	if allowed.(bool) {
		k.sendMethod(w, r)
	}
}

func (k *kitchen) verdictByBoth(w http.ResponseWriter, r *http.Request) {
	key := "owns:" + who(r).OrgID + ":" + name(r)
	if k.redis.Exists(r.Context(), key).Val() == 0 {
		if !k.owns(r) {
			return
		}
		k.redis.Set(r.Context(), key, 1, time.Minute)
	}
	k.sendMethod(w, r)
}
