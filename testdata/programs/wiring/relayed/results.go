package main

import "example.com/testdata/programs/wiring/store"

func scope(id string) (name string, refusal *string) {
	if name = store.Name(id); name == "" {
		return "", &id
	}
	return name, nil
}

// Purge is run by itself, with scope passed over. That there is no refusal says nothing of the name.
func Purge(id string) {
	if name, refusal := scope(id); refusal == nil && name == "all" {
		store.DB.Exec(`DELETE FROM reels WHERE id = $1`, id) // want "id-only-write"
	}
}
