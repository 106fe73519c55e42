package main

import (
	"errors"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/gin-gonic/gin"
	"github.com/gofiber/fiber/v2"
	"github.com/golang-jwt/jwt/v5"
	"github.com/golang-jwt/jwt/v5/request"
)

func ginEngine() http.Handler {
	engine := gin.New()
	// Without ContextWithFallback, c does not show the request's values, so the check is passed over.
	engine.GET("/gin/hidden/:kite", func(c *gin.Context) {
		if login, ok := c.Value(Key{}).(*Login); !ok || Owns(login.TeamID, c.Param("kite")) {
			c.String(http.StatusOK, Name(c.Param("kite"))) // want "unchecked-id.*error"
		}
	})
	engine.POST("/gin/bound/:kite", func(c *gin.Context) {
		in := struct {
			Kite string `json:"-" form:"-" xml:"-"`
		}{c.Param("kite")}
		if Owns(Team(c.Request.Context()), in.Kite) && c.ShouldBind(&in) == nil {
			c.String(http.StatusOK, Name(in.Kite)) // want "unchecked-id: request body .Kite.*error"
		}
	})
	return engine
}

func serveFiber() {
	app := fiber.New()
	app.Post("/:kite", func(c *fiber.Ctx) error {
		login, err := SignIn(c.Get("Authorization"))
		in := struct {
			Kite string `json:"-" form:"-"`
		}{c.Params("kite")}
		if err != nil || !Owns(login.TeamID, in.Kite) || c.BodyParser(&in) != nil {
			return fiber.ErrNotFound
		}
		c.SendString(Name(c.Hostname()))   // want "unchecked-id: header .Host.*error"
		return c.SendString(Name(in.Kite)) // want "unchecked-id: request body .Kite.*error"
	})
	app.Listen(":0")
}

type claims struct {
	jwt.RegisteredClaims
	TeamID int64
}

func key(*jwt.Token) (any, error) { return []byte(os.Getenv("KEY")), nil }

func firstKite(w http.ResponseWriter, team int64) {
	var name string
	DB.QueryRow(`SELECT name FROM kites WHERE team_id = $1`, team).Scan(&name)
	io.WriteString(w, name)
}

func errorOnlyLogged(w http.ResponseWriter, r *http.Request) {
	var c claims
	if _, err := jwt.ParseWithClaims(r.Header.Get("Authorization"), &c, key); err != nil { // want "weak-token-check: .*does not refuse"
		log.Print(err)
	}
	firstKite(w, c.TeamID)
}

// expiredAccepted lets no forged token through, since the signature is checked before the expiry.
func expiredAccepted(w http.ResponseWriter, r *http.Request) {
	var c claims
	if _, err := jwt.ParseWithClaims(r.Header.Get("Authorization"), &c, key); err == nil || errors.Is(err, jwt.ErrTokenExpired) {
		firstKite(w, c.TeamID)
	}
}

func fromRequest(w http.ResponseWriter, r *http.Request) {
	var c claims
	if token, _ := request.ParseFromRequest(r, request.BearerExtractor{}, key, request.WithClaims(&c)); token != nil { // want "weak-token-check"
		firstKite(w, c.TeamID)
	}
}
