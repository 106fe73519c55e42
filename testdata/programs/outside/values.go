package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"plugin"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/unknwon/com"
	goa "goa.design/goa/v3/pkg"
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

// traced is middleware that other code provides.
var traced func(goa.Endpoint) goa.Endpoint

func init() {
	found, _ := new(plugin.Plugin).Lookup("Traced")
	traced = found.(func(goa.Endpoint) goa.Endpoint)
}

// decorated calls a function through a library's middleware, which passes its arguments on.
func decorated(w http.ResponseWriter, r *http.Request) {
	name, _ := traced(func(_ context.Context, kite any) (any, error) { return Name(kite.(string)), nil })(r.Context(), r.FormValue("kite")) // want "unchecked-id.*error"
	fmt.Fprint(w, name)
}

// pieces tests one piece of a path, which says nothing of the rest.
func pieces(w http.ResponseWriter, r *http.Request) {
	parts := strings.Split(r.FormValue("path"), "/")
	if parts[len(parts)-2] == "kites" && strings.Join(parts[:len(parts)-2], "/") == "/api" {
		io.WriteString(w, Name(r.FormValue("kite"))) // want "unchecked-id.*error"
	}
}
