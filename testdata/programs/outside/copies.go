package main

import (
	"encoding/json"
	"io"
	"net/http"

	"dario.cat/mergo"
	clone "github.com/huandu/go-clone/generic"
)

type Kite struct {
	ID     string
	TeamID int64
	Name   string
	Spare  *Kite
}

func save(kite *Kite, team int64) {
	DB.Exec(`UPDATE kites SET team_id = $1, name = $2 WHERE team_id = $3`, kite.TeamID, kite.Name, team)
}

// mergedOver lets the caller's fields replace the server's.
func mergedOver(w http.ResponseWriter, r *http.Request) {
	var in Kite
	json.NewDecoder(r.Body).Decode(&in)
	kite := Kite{TeamID: Team(r.Context())}
	mergo.Merge(&kite, in, mergo.WithOverride)
	save(&kite, Team(r.Context())) // want "tenant-move.*error"
}

func mergedInto(w http.ResponseWriter, r *http.Request) {
	var in Kite
	json.NewDecoder(r.Body).Decode(&in)
	kite := Kite{TeamID: Team(r.Context())}
	mergo.Merge(&kite, &in)
	save(&kite, Team(r.Context()))
}

func mergedUnder(w http.ResponseWriter, r *http.Request) {
	var in Kite
	json.NewDecoder(r.Body).Decode(&in)
	mergo.Merge(&in, Kite{TeamID: Team(r.Context())}, mergo.WithOverride)
	save(&in, Team(r.Context()))
}

func clonedAndChanged(w http.ResponseWriter, r *http.Request) {
	kite := &Kite{ID: r.FormValue("kite"), Name: r.FormValue("name")}
	if Owns(Team(r.Context()), kite.ID) {
		io.WriteString(w, Name(clone.Clone(kite).ID))
	}
}

func originalOfClone(w http.ResponseWriter, r *http.Request) {
	kite := &Kite{Spare: &Kite{ID: r.FormValue("kite")}}
	clone.Clone(kite).Spare.ID = "sample"
	io.WriteString(w, Name(kite.Spare.ID)) // want "unchecked-id.*error"
}
