// Package identity has the ways in which middleware establishes a principal, and fails to.
package identity

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/crypto/bcrypt"
)

type Server struct {
	db  *sql.DB
	key []byte
}

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /header/boards", s.stamp(http.HandlerFunc(s.myBoards)))
	mux.Handle("GET /sometimes/boards", s.stampSometimes(http.HandlerFunc(s.myBoardsToo)))
	mux.Handle("GET /either/boards", s.robotOrPerson(http.HandlerFunc(s.eitherBoards)))
	mux.Handle("GET /cookie/boards", s.session(http.HandlerFunc(s.sessionBoards)))
	mux.Handle("DELETE /ops/boards/{id}", operatorsOnly(s.purge))
	mux.HandleFunc("POST /hooks/{id}", s.signedHook)
	mux.HandleFunc("POST /unsigned/{id}", s.unsignedHook)
	mux.HandleFunc("POST /login", s.login)
	return mux
}

func bearer(r *http.Request) string {
	value := strings.TrimSpace(r.Header.Get("Authorization"))
	if len(value) <= len("bearer ") || !strings.EqualFold(value[:len("bearer ")], "bearer ") {
		return ""
	}
	return value[len("bearer "):]
}

func isRobot(token string) bool {
	return strings.HasPrefix(token, "bot_") || strings.HasPrefix(token, "ci_")
}

func (s *Server) subject(r *http.Request) (string, bool) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(bearer(r), &claims, func(*jwt.Token) (any, error) { return s.key, nil })
	return claims.Subject, err == nil
}

func (s *Server) stamp(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subject, ok := s.subject(r); ok {
			r.Header.Set("x-person", subject)
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) stampSometimes(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subject, ok := s.subject(r); ok {
			r.Header.Set("X-Person", subject)
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) robotOrPerson(next http.Handler) http.Handler {
	person := s.stamp(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isRobot(bearer(r)) {
			next.ServeHTTP(w, r)
			return
		}
		person.ServeHTTP(w, r)
	})
}

func (s *Server) send(w http.ResponseWriter, person any) {
	var title string
	s.db.QueryRow(`SELECT title FROM boards b JOIN team_members m USING (team_id) WHERE m.user_id = $1`, person).Scan(&title)
	io.WriteString(w, title)
}

func (s *Server) myBoards(w http.ResponseWriter, r *http.Request) {
	s.send(w, r.Header.Get("X-Person"))
}

func (s *Server) myBoardsToo(w http.ResponseWriter, r *http.Request) {
	s.send(w, r.Header.Get("X-Person")) // want "principal-from-args: header .X-Person."
}

// eitherBoards repeats the middleware's test, so it reads the header only where that was overwritten.
func (s *Server) eitherBoards(w http.ResponseWriter, r *http.Request) {
	if token := bearer(r); isRobot(token) {
		var person int64
		if s.db.QueryRow(`SELECT user_id FROM logins WHERE token_hash = $1`, token).Scan(&person) == nil {
			s.send(w, person)
		}
		return
	}
	s.send(w, r.Header.Get("X-Person"))
}

type visit struct{ person *int64 }

type visitKey struct{}

func (s *Server) resume(r *http.Request) *visit {
	cookie, err := r.Cookie("visit")
	if err != nil {
		return nil
	}
	id, secret, _ := strings.Cut(cookie.Value, ".")
	var v visit
	var stored []byte
	if s.db.QueryRow(`SELECT user_id, secret_digest FROM visits WHERE id = $1`, id).Scan(&v.person, &stored) != nil {
		return nil
	}
	if shown := sha256.Sum256([]byte(secret)); subtle.ConstantTimeCompare(shown[:], stored) != 1 {
		return nil
	}
	return &v
}

func (s *Server) session(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.resume(r)
		if v == nil {
			v = &visit{}
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitKey{}, v)))
	})
}

func personOf(r *http.Request) int64 {
	if v, ok := r.Context().Value(visitKey{}).(*visit); ok && v.person != nil {
		return *v.person
	}
	return 0
}

func (s *Server) sessionBoards(w http.ResponseWriter, r *http.Request) {
	if personOf(r) != 0 {
		s.send(w, personOf(r))
	}
}

func operatorsOnly(next http.HandlerFunc) http.HandlerFunc {
	token := os.Getenv("OPERATOR_TOKEN")
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(bearer(r)), []byte(token)) == 1 {
			next(w, r)
		}
	}
}

func (s *Server) purge(w http.ResponseWriter, r *http.Request) {
	s.db.Exec(`DELETE FROM boards WHERE id = $1`, r.PathValue("id")) // want "id-only-write"
}

func (s *Server) hook(r *http.Request) (board int64, secret []byte) {
	s.db.QueryRow(`SELECT board_id, signing_secret FROM hooks WHERE id = $1`, r.PathValue("id")).Scan(&board, &secret)
	return board, secret
}

func (s *Server) signedHook(w http.ResponseWriter, r *http.Request) {
	board, secret := s.hook(r)
	body, _ := io.ReadAll(r.Body)
	mac := hmac.New(sha256.New, secret)
	mac.Write(body)
	if hmac.Equal(mac.Sum(nil), []byte(r.Header.Get("X-Signature"))) {
		s.db.Exec(`DELETE FROM pins WHERE board_id = $1`, board)
	}
}

func (s *Server) unsignedHook(w http.ResponseWriter, r *http.Request) {
	board, _ := s.hook(r)
	s.db.Exec(`DELETE FROM pins WHERE board_id = $1`, board) // want "unchecked-id"
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	var form struct{ Email, Password string }
	json.NewDecoder(r.Body).Decode(&form)
	var person int64
	var stored []byte
	err := s.db.QueryRow(`SELECT id, password_hash FROM people WHERE email = $1`, form.Email).Scan(&person, &stored)
	if err == nil && bcrypt.CompareHashAndPassword(stored, []byte(form.Password)) == nil {
		s.send(w, person)
	}
}
