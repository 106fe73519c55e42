package sideways

import (
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/nats-io/nats.go"
)

var (
	objects nats.ObjectStore
	archive func(text string) error
)

// Stored and Archived share a question, which stands on their statement.
func Stored(_ http.ResponseWriter, r *http.Request) {
	objects.PutString("export", label(r.PathValue("id")))
}

func StoredOwn(_ http.ResponseWriter, r *http.Request) {
	if id := r.PathValue("id"); owns(r, id) {
		objects.PutString("export", label(id))
	}
}

func Archived(_ http.ResponseWriter, r *http.Request) {
	archive(label(r.PathValue("id")))
}

func ArchivedAndSent(w http.ResponseWriter, r *http.Request) {
	text := label(r.PathValue("id")) // want "unchecked-id.*error"
	archive(text)
	fmt.Fprint(w, text)
}

func Answered(_ http.ResponseWriter, r *http.Request) {
	//tenantvet:no-check
	archive(label(r.PathValue("id"))) // want "unchecked-id.*error"
}

func Accepted(_ http.ResponseWriter, r *http.Request) {
	count(label(r.PathValue("id")))
}

func count(text string) {
	//tenantvet:ignore undecided -- it only counts words
	archive(text)
}

func EncodedByRouter(c *gin.Context) {
	c.JSON(http.StatusOK, gin.H{"crate": lazyJSON{c.Param("id")}}) // want "unchecked-id.*error"
}
