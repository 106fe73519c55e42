// Package checks has the ways in which a key is tied to the principal, each beside a near miss.
package checks

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"slices"

	"github.com/google/uuid"
)

type Person struct {
	ID, TeamID int64
	Teams      []int64
	Role       string
	Superuser  bool
	App        string
}

type personKey struct{}

func me(r *http.Request) *Person { return r.Context().Value(personKey{}).(*Person) }

type Policy interface {
	Allowed(ctx context.Context, person, object any) (bool, error)
}

type Server struct {
	db     *sql.DB
	policy Policy
}

type Board struct {
	ID, TeamID int64
	Title      string
}

func (s *Server) board(id any) (*Board, error) {
	var b Board
	err := s.db.QueryRow(`SELECT id, team_id, title FROM boards WHERE id = $1`, id).Scan(&b.ID, &b.TeamID, &b.Title)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &b, err
}

func (s *Server) owns(r *http.Request, id any) bool {
	var found bool
	s.db.QueryRow(`SELECT EXISTS (SELECT FROM boards WHERE id = $1 AND team_id = $2)`, id, me(r).TeamID).Scan(&found)
	return found
}

func (s *Server) clear(board any) { s.db.Exec(`DELETE FROM pins WHERE board_id = $1`, board) }

func (s *Server) Routes(mux *http.ServeMux) {
	mux.HandleFunc("/compared", func(w http.ResponseWriter, r *http.Request) {
		if b, err := s.board(r.FormValue("id")); err == nil && b != nil && b.TeamID == me(r).TeamID {
			s.clear(b.ID)
			json.NewEncoder(w).Encode(b)
		}
	})
	mux.HandleFunc("/compared-late", func(w http.ResponseWriter, r *http.Request) {
		b, _ := s.board(r.FormValue("id")) // want "unchecked-id"
		w.Header().Set("X-Title", b.Title)
		if b.TeamID != me(r).TeamID {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	mux.HandleFunc("/inverted", func(w http.ResponseWriter, r *http.Request) {
		if b, _ := s.board(r.FormValue("id")); b.TeamID != me(r).TeamID {
			s.clear(b.ID) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/listed", func(w http.ResponseWriter, r *http.Request) {
		if b, _ := s.board(r.FormValue("id")); slices.Contains(me(r).Teams, b.TeamID) {
			s.clear(b.ID)
		}
	})
	mux.HandleFunc("/looped", func(w http.ResponseWriter, r *http.Request) {
		b, _ := s.board(r.FormValue("id"))
		member := false
		for _, team := range me(r).Teams {
			if team == b.TeamID {
				member = true
				break
			}
		}
		if member {
			s.clear(b.ID)
		}
	})
	mux.HandleFunc("/parent", func(w http.ResponseWriter, r *http.Request) {
		var board int64
		var url string
		s.db.QueryRow(`SELECT board_id, url FROM pins WHERE id = $1`, r.FormValue("id")).Scan(&board, &url)
		if s.owns(r, board) {
			w.Write([]byte(url))
		}
	})
	mux.HandleFunc("GET /parsed", func(w http.ResponseWriter, r *http.Request) {
		if id, err := uuid.Parse(r.URL.Query().Get("id")); err == nil && s.owns(r, id) {
			s.clear(r.FormValue("id"))
		}
	})
	mux.HandleFunc("/other-key", func(w http.ResponseWriter, r *http.Request) {
		if s.owns(r, r.PathValue("id")) {
			s.clear(r.FormValue("id")) // want "unchecked-id: request parameter"
		}
	})
	mux.HandleFunc("/one-branch", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && !s.owns(r, r.FormValue("id")) {
			return
		}
		s.clear(r.FormValue("id")) // want "unchecked-id"
	})
	mux.HandleFunc("/logged", func(w http.ResponseWriter, r *http.Request) {
		if !s.owns(r, r.FormValue("id")) {
			log.Print("not the owner")
		}
		s.clear(r.FormValue("id")) // want "unchecked-id"
	})
	mux.HandleFunc("/each", func(w http.ResponseWriter, r *http.Request) {
		var ids []int64
		json.NewDecoder(r.Body).Decode(&ids)
		for _, id := range ids {
			if !s.owns(r, id) {
				return
			}
		}
		s.db.Exec(`DELETE FROM pins WHERE board_id = ANY($1)`, ids)
	})
	mux.HandleFunc("/superuser", func(w http.ResponseWriter, r *http.Request) {
		if s.owns(r, r.FormValue("id")) || me(r).Superuser {
			s.clear(r.FormValue("id"))
		}
	})
	mux.HandleFunc("/team-admin", func(w http.ResponseWriter, r *http.Request) {
		if me(r).Role == "admin" {
			s.clear(r.FormValue("id")) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/own-app", func(w http.ResponseWriter, r *http.Request) {
		if s.owns(r, r.FormValue("id")) || me(r).App == "kiosk" {
			s.clear(r.FormValue("id")) // want "permissive-or.*kiosk"
		}
	})
	mux.HandleFunc("/policy", func(w http.ResponseWriter, r *http.Request) {
		if ok, err := s.policy.Allowed(r.Context(), me(r).ID, r.FormValue("id")); err == nil && ok { // want "undecided: does checks.Policy.Allowed check"
			s.clear(r.FormValue("id"))
		}
	})
	mux.HandleFunc("/policy-ignored", func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.policy.Allowed(r.Context(), me(r).ID, r.FormValue("id")); err == nil {
			s.clear(r.FormValue("id")) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/wrapped/{id}", s.ownersOnly(func(w http.ResponseWriter, r *http.Request) { s.clear(r.PathValue("id")) }))
	mux.HandleFunc("/filtered", s.filtered)
	mux.HandleFunc("/before-commit", s.beforeCommit)
	mux.HandleFunc("/after-commit", s.afterCommit)
	mux.HandleFunc("/claim", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Role") == "admin" { // want "principal-from-args: header .X-Role. decides"
			s.db.Exec(`DELETE FROM boards WHERE team_id = $1`, me(r).TeamID)
		}
	})
}

func (s *Server) ownersOnly(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.owns(r, r.PathValue("id")) {
			next(w, r)
		}
	}
}

func (s *Server) filtered(w http.ResponseWriter, r *http.Request) {
	rows, _ := s.db.Query(`SELECT team_id, title FROM boards`)
	var mine []Board
	for rows.Next() {
		var b Board
		if rows.Scan(&b.TeamID, &b.Title); b.TeamID == me(r).TeamID {
			mine = append(mine, b)
		}
	}
	titles := make([]string, len(mine))
	for i, b := range mine {
		titles[i] = b.Title
	}
	json.NewEncoder(w).Encode(titles)
}

func (s *Server) beforeCommit(w http.ResponseWriter, r *http.Request) {
	tx, _ := s.db.Begin()
	defer tx.Rollback()
	tx.Exec(`DELETE FROM pins WHERE board_id = $1`, r.FormValue("id"))
	result, _ := tx.Exec(`DELETE FROM boards WHERE id = $1 AND team_id = $2`, r.FormValue("id"), me(r).TeamID)
	if n, _ := result.RowsAffected(); n == 1 {
		tx.Commit()
	}
}

func (s *Server) afterCommit(w http.ResponseWriter, r *http.Request) {
	tx, _ := s.db.Begin()
	tx.Exec(`DELETE FROM pins WHERE board_id = $1`, r.FormValue("id")) // want "unchecked-id"
	result, _ := tx.Exec(`DELETE FROM boards WHERE id = $1 AND team_id = $2`, r.FormValue("id"), me(r).TeamID)
	tx.Commit()
	if n, _ := result.RowsAffected(); n == 0 {
		w.WriteHeader(http.StatusNotFound)
	}
}
