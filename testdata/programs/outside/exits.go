package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"html/template"
	"log"
	"net/http"
	"net/smtp"
	"os"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

func asCSV(w http.ResponseWriter, r *http.Request) {
	out := csv.NewWriter(w)
	out.Write([]string{Name(r.PathValue("kite"))}) // want "unchecked-id.*error"
	out.Flush()
}

func zipped(w http.ResponseWriter, r *http.Request) {
	var buffer bytes.Buffer
	out := gzip.NewWriter(&buffer)
	fmt.Fprintln(out, Name(r.PathValue("kite"))) // want "unchecked-id.*error"
	out.Close()
	w.Write(buffer.Bytes())
}

var page = template.Must(template.New("").Parse("{{.}}"))

func asPage(w http.ResponseWriter, r *http.Request) {
	var buffer bytes.Buffer
	page.Execute(&buffer, Name(r.PathValue("kite"))) // want "unchecked-id.*error"
	buffer.WriteTo(w)
}

func toFile(_ http.ResponseWriter, r *http.Request) {
	if file, err := os.Create("export"); err == nil {
		fmt.Fprintln(file, Name(r.PathValue("kite"))) // want "unchecked-id.*error"
	}
}

func toMail(_ http.ResponseWriter, r *http.Request) {
	smtp.SendMail("", nil, "", nil, []byte(Name(r.PathValue("kite")))) // want "unchecked-id.*error"
}

func toService(_ http.ResponseWriter, r *http.Request) {
	name := Name(r.PathValue("kite")) // want "unchecked-id.*error"
	if out, err := http.NewRequest(http.MethodPost, os.Getenv("HOOK"), strings.NewReader(name)); err == nil {
		http.DefaultClient.Do(out)
	}
}

func inError(w http.ResponseWriter, r *http.Request) {
	err := fmt.Errorf("%s is grounded", Name(r.PathValue("kite"))) // want "unchecked-id.*error"
	fmt.Fprintf(w, "failed: %v", fmt.Errorf("flying: %w", err))
}

func onlyLogged(_ http.ResponseWriter, r *http.Request) {
	name := Name(r.PathValue("kite"))
	log.Print(name)
	fmt.Fprintln(os.Stderr, name)
	os.Stdout.WriteString(name)
}

func onlyCompared(_ http.ResponseWriter, r *http.Request) {
	bcrypt.CompareHashAndPassword([]byte(Name(r.PathValue("kite"))), []byte("guess"))
}

// secretToFile sends no private column to the caller.
func secretToFile(_ http.ResponseWriter, r *http.Request) {
	var password string
	DB.QueryRow(`SELECT password FROM kites WHERE id = $1 AND team_id = $2`, r.PathValue("kite"), Team(r.Context())).Scan(&password)
	os.WriteFile("secret", []byte(password), 0o600)
}

// onlyAddressed takes from the row where to send a request, and sends nothing of it.
func onlyAddressed(_ http.ResponseWriter, r *http.Request) {
	http.Post(Name(r.PathValue("kite")), "text/plain", strings.NewReader("ping"))
}
