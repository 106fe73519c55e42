// Command blog shows one table to everyone by design, and another by a slip.
package main

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"io"
	"net/http"
	"strings"
)

var db *sql.DB

func show(w io.Writer, query string, args ...any) {
	var text string
	db.QueryRow(query, args...).Scan(&text)
	io.WriteString(w, text)
}

func page(w http.ResponseWriter, r *http.Request) {
	show(w, `SELECT body FROM posts WHERE id = $1`, r.PathValue("id")) // want "undecided: may everyone read the rows of posts" "undecided" "undecided" "undecided" "undecided" "undecided"
}

func feed(w http.ResponseWriter, r *http.Request) {
	show(w, `SELECT body FROM posts WHERE user_id = $1`, r.PathValue("id"))
}

func front(w http.ResponseWriter, r *http.Request) {
	show(w, `SELECT body FROM posts`)
}

func preview(w http.ResponseWriter, r *http.Request) {
	show(w, `SELECT body FROM drafts WHERE id = $1`, r.PathValue("id")) // want "unchecked-id.* error"
}

func signedIn(next func(w http.ResponseWriter, r *http.Request, user int64)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sum := sha256.Sum256([]byte(r.Header.Get("Authorization")))
		query, args := `SELECT user_id FROM api_tokens`, []any{}
		if sha := hex.EncodeToString(sum[:]); sha != "" {
			query, args = query+` WHERE sha = $1`, append(args, sha)
		}
		var user int64
		if db.QueryRow(query, args...).Scan(&user) == nil {
			next(w, r, user)
		}
	}
}

func source(w http.ResponseWriter, r *http.Request, _ int64) {
	show(w, `SELECT body FROM posts WHERE id = $1`, r.PathValue("id"))
}

func starred(w http.ResponseWriter, _ *http.Request, user int64) {
	show(w, `SELECT p.body FROM posts p LEFT JOIN bookmarks b ON b.user_id = $1 AND p.refid = b.postref`, user)
}

func bookmarked(w http.ResponseWriter, _ *http.Request, user int64) {
	show(w, `SELECT p.body FROM bookmarks b, posts p WHERE b.user_id = $1 AND p.refid = b.postref`, user)
}

// mine ignores that the principal's own row may be missing.
func mine(w http.ResponseWriter, _ *http.Request, user int64) {
	var id int64
	db.QueryRow(`SELECT id FROM users WHERE id = $1`, user).Scan(&id)
	query, args := `SELECT body FROM drafts`, []any{}
	if id != 0 {
		query, args = query+` WHERE user_id = $1`, append(args, id)
	}
	show(w, query, args...)
}

func edit(w http.ResponseWriter, r *http.Request, user int64) {
	var role string
	db.QueryRow(`SELECT e.role FROM drafts d LEFT JOIN editors e ON e.draft_id = d.id AND e.user_id = $1 WHERE d.id = $2`, user, r.PathValue("id")).Scan(&role)
	if strings.ToLower(role) == "writer" {
		show(w, `SELECT body FROM drafts WHERE id = $1`, r.PathValue("id"))
	}
}

// editorOf finds nothing that ties the draft, though an editor's key is never zero.
func editorOf(w http.ResponseWriter, r *http.Request, user int64) {
	var editor int64
	db.QueryRow(`SELECT u.id FROM drafts d LEFT JOIN users u ON u.id = $1 WHERE d.id = $2`, user, r.PathValue("id")).Scan(&editor)
	if editor != user {
		io.WriteString(w, "read only")
	}
	db.Exec(`DELETE FROM editors WHERE draft_id = $1`, r.PathValue("id")) // want "unchecked-id"
}

func main() {
	http.HandleFunc("/editors/{id}", signedIn(editorOf))
	http.HandleFunc("/posts/{id}", page)
	http.HandleFunc("/feeds/{id}", feed)
	http.HandleFunc("/{$}", front)
	http.HandleFunc("/previews/{id}", preview)
	http.HandleFunc("/sources/{id}", signedIn(source))
	http.HandleFunc("/bookmarks", signedIn(bookmarked))
	http.HandleFunc("/starred", signedIn(starred))
	http.HandleFunc("/drafts", signedIn(mine))
	http.HandleFunc("/drafts/{id}", signedIn(edit))
	http.ListenAndServe(":8080", nil)
}
