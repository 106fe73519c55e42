// This command has routes that are found, and hands other code to libraries that call it with a client's input.
package main

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/gin-gonic/gin"
	"golang.org/x/crypto/ssh"
	"golang.org/x/net/webdav"
)

var db *sql.DB

func signIn(c *gin.Context) {
	var team int64
	if db.QueryRow(`SELECT team_id FROM logins WHERE token_hash = $1`, c.GetHeader("Authorization")).Scan(&team) != nil {
		c.Abort()
		return
	}
	c.Set("team", team)
}

func removeAny(c *gin.Context) {
	db.Exec(`DELETE FROM crates WHERE id = $1`, c.Param("id")) // want "unchecked-id.*error" "id-only-write"
}

func removeOwn(c *gin.Context) {
	db.Exec(`DELETE FROM crates WHERE id = $1 AND team_id = $2`, c.Param("id"), c.GetInt64("team")) // want "proved: DELETE /own" "ignored-zero-rows"
}

// shelf is served by a library, through an interface of that library's.
type shelf struct {
	webdav.FileSystem
	team int64
}

func (s *shelf) RemoveAll(_ context.Context, name string) error { // want "undecided.*registration was not found"
	_, err := db.Exec(`DELETE FROM crates WHERE id = $1`, name) // want "id-only-write"
	return err
}

func (s *shelf) Rename(_ context.Context, from, to string) error {
	_, err := db.Exec(`UPDATE crates SET label = $1 WHERE id = $2 AND team_id = $3`, to, from, s.team) // want "ignored-zero-rows"
	return err
}

func onPassword(_ ssh.ConnMetadata, message []byte) (*ssh.Permissions, error) { // want "undecided.*registration was not found"
	_, err := db.Exec(`UPDATE crates SET label = '' WHERE id = $1`, string(message)) // want "id-only-write"
	return nil, err
}

func main() {
	go ssh.NewServerConn(nil, &ssh.ServerConfig{PasswordCallback: onPassword})
	go http.ListenAndServe(":1", &webdav.Handler{FileSystem: &shelf{team: 1}})
	r := gin.New()
	r.Use(signIn)
	r.DELETE("/any/:id", removeAny, gin.ErrorLogger())
	r.DELETE("/own/:id", removeOwn, gin.ErrorLogger())
	r.GET("/team", func(c *gin.Context) { c.JSON(http.StatusOK, c.GetInt64("team")) })
	r.Run()
}
