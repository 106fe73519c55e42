// Package tokens takes the caller's account from tokens, verified and not.
package tokens

import (
	"crypto/rsa"
	"database/sql"
	"html/template"
	"net/http"
	"net/url"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/gin-gonic/gin"
)

type depot struct {
	db             *sql.DB
	secret         []byte
	public         *rsa.PublicKey
	strict, lax    *oidc.IDTokenVerifier
	self           *url.URL
	defaultAccount string
}

func (d *depot) parcels(c *gin.Context) {
	var n int
	d.db.QueryRow(`SELECT count(*) FROM parcels WHERE account_id = $1`, c.GetString("account")).Scan(&n)
	c.JSON(http.StatusOK, n)
}

func signIn(account func(raw string) (string, bool)) gin.HandlerFunc {
	return func(c *gin.Context) {
		id, ok := account(c.GetHeader("Authorization"))
		if !ok {
			c.AbortWithStatus(http.StatusUnauthorized)
			return
		}
		c.Set("account", id)
	}
}

func Routes(d *depot, provider *oidc.Provider) http.Handler {
	d.strict = provider.Verifier(&oidc.Config{ClientID: "depot"})
	d.lax = provider.Verifier(&oidc.Config{InsecureSkipSignatureCheck: true})
	router := gin.New()
	for _, account := range []func(string) (string, bool){
		d.peeked, d.peekedThenVerified, d.fallsBack, d.errorDropped, d.validTested, d.unsigned, d.jwxInsecure, d.jwxUnverified, d.jwxKeyed,
		d.oidcLax, d.oidcStrict, d.joseUnsafe, d.joseKeyed, d.byHand, d.byHandSigned, d.hostOnly, d.hostAndPath,
		d.defaulted, d.configuredDefault, d.firstOf, d.guest, d.labelled, d.firstParty, d.throttled, d.listed, d.eitherGap, d.service, d.barred,
	} {
		router.GET("/parcels", signIn(account), d.parcels)
	}
	couriers := router.Group("/couriers", signIn(d.validTested))
	couriers.GET("/json", func(c *gin.Context) {
		c.JSON(http.StatusOK, gin.H{"courier": d.courier(c)}) // want "private-column: .*couriers.password_hash"
	})
	couriers.GET("/page", func(c *gin.Context) { page.Execute(c.Writer, d.courier(c)) })
	couriers.GET("/blank", func(c *gin.Context) {
		found := d.courier(c)
		found.Hash = ""
		c.JSON(http.StatusOK, found)
	})
	return router
}

var page = template.Must(template.New("").Parse("{{.Name}}"))

type courier struct{ Name, Hash string }

func (d *depot) courier(c *gin.Context) *courier {
	found := &courier{}
	d.db.QueryRow(`SELECT name, password_hash FROM couriers WHERE account_id = $1`, c.GetString("account")).Scan(&found.Name, &found.Hash)
	return found
}
