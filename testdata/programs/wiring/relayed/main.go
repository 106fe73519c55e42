package main

import (
	"encoding/json"
	"fmt"
	"net/http"

	"example.com/testdata/programs/wiring/store"
)

// Values here reach the database by a deferred call, a channel or a document.
func main() {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /deferred", deferred)
	mux.HandleFunc("POST /deferred-statement", deferredStatement)
	mux.HandleFunc("GET /received", received)
	mux.HandleFunc("GET /selected", selected)
	mux.HandleFunc("POST /verdict", verdict)
	mux.HandleFunc("POST /encoded", encoded)
	mux.HandleFunc("POST /encoded-chosen", encodedChosen)
	http.ListenAndServe(":0", store.SignIn(mux))
}

type dropper interface{ drop(id string) }

type kites struct{}

func (kites) drop(id string) { store.Drop(id) }

var all dropper = kites{}

func deferred(_ http.ResponseWriter, r *http.Request) {
	defer all.drop(r.FormValue("id")) // want "unchecked-id.*error"
}

func deferredStatement(_ http.ResponseWriter, r *http.Request) {
	defer store.DB.Exec(`DELETE FROM reels WHERE id = $1`, r.FormValue("id")) // want "unchecked-id.*error" "id-only-write"
}

func received(w http.ResponseWriter, r *http.Request) {
	names := make(chan string, 1)
	go func() { names <- store.Name(r.FormValue("id")) }() // want "unchecked-id.*error"
	fmt.Fprint(w, <-names)
}

func selected(w http.ResponseWriter, r *http.Request) {
	names := make(chan string, 1)
	go func() { names <- store.Name(r.FormValue("id")) }() // want "unchecked-id.*error"
	select {
	case <-r.Context().Done():
	case name := <-names:
		fmt.Fprint(w, name)
	}
}

func verdict(_ http.ResponseWriter, r *http.Request) {
	owns := make(chan bool, 1)
	go func() { owns <- store.Owns(r.Context(), r.FormValue("id")) }()
	if <-owns {
		store.Drop(r.FormValue("id"))
	}
}

type created struct {
	Owner int64  `json:"team"`
	Title string `json:"name"`
}

func onCreated(document []byte) {
	var event struct {
		Team int64
		Name string
	}
	json.Unmarshal(document, &event)
	store.Add(event.Team, event.Name)
}

func encoded(_ http.ResponseWriter, r *http.Request) {
	var c created
	json.NewDecoder(r.Body).Decode(&c)
	c.Owner = store.Team(r.Context())
	document, _ := json.Marshal(&c)
	onCreated(document)
}

func encodedChosen(_ http.ResponseWriter, r *http.Request) {
	var c created
	json.NewDecoder(r.Body).Decode(&c)
	document, _ := json.Marshal(c)
	onCreated(document) // want "principal-from-args: request body .team.*error"
}
