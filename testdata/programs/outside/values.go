package main

import (
	"fmt"
	"io"
	"net/http"

	"github.com/goccy/go-yaml"
	"github.com/unknwon/com"
)

func scanned(w http.ResponseWriter, r *http.Request) {
	var kite string
	fmt.Sscanf(r.FormValue("ref"), "kite-%s", &kite)
	io.WriteString(w, Name(kite)) // want "unchecked-id: request parameter .ref.*error"
}

func fromYAML(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Kite  string `yaml:"kite"`
		Other string `yaml:"other" json:"-"`
	}
	yaml.NewDecoder(r.Body).Decode(&in)
	if Owns(Team(r.Context()), in.Kite) {
		io.WriteString(w, Name(in.Kite))
		io.WriteString(w, Name(in.Other)) // want "unchecked-id: request body .other.*error"
	}
}

func keptFromYAML(w http.ResponseWriter, r *http.Request) {
	in := struct {
		Team int64 `yaml:"-"`
		Kite string
	}{Team: Team(r.Context())}
	yaml.NewDecoder(r.Body).Decode(&in)
	if Owns(in.Team, in.Kite) {
		io.WriteString(w, Name(in.Kite))
	}
}

// parsedTwice checks one result of a function, and uses another for the same input.
func parsedTwice(w http.ResponseWriter, r *http.Request) {
	if Owns(Team(r.Context()), com.Reverse(r.FormValue("kite"))) {
		io.WriteString(w, Name(com.Reverse(r.FormValue("kite"))))
	}
}

func otherForm(w http.ResponseWriter, r *http.Request) {
	if Owns(Team(r.Context()), r.URL.Query().Get("kite")) {
		io.WriteString(w, Name(r.FormValue("kite"))) // want "unchecked-id.*error"
	}
}

func sameQuery(w http.ResponseWriter, r *http.Request) {
	if Owns(Team(r.Context()), r.FormValue("kite")) {
		io.WriteString(w, Name(r.PostFormValue("kite")))
	}
}

// queryAsForm is only reached by GET, whose form is its query.
func queryAsForm(w http.ResponseWriter, r *http.Request) {
	if Owns(Team(r.Context()), r.URL.Query().Get("kite")) {
		io.WriteString(w, Name(r.FormValue("kite")))
	}
}
