package gin

import (
	"context"
	"net/http"

	"example.com/testdata/programs/routers/store"
	"github.com/gin-gonic/gin"
	"github.com/gin-gonic/gin/binding"
)

func Serve() error {
	r := gin.New()
	r.Use(gin.Recovery(), signIn)
	r.DELETE("/aborts/:id", owner, drop)
	r.DELETE("/returns/:id", forgetsToAbort, dropAfterReturn)
	r.DELETE("/nested/:id", nested, drop)
	r.DELETE("/first/:id/:twin", ownerOf("id"), drop)
	r.DELETE("/second/:id/:twin", ownerOf("twin"), dropOtherThanChecked)
	r.HEAD("/context", name)
	r.POST("/kites", add)
	r.POST("/json", addJSON)
	r.GET("/context", name)
	r.DELETE("/replaced", replacesRequest, dropFromRequest)
	r.DELETE("/derived", derivesFromItself, dropFromItself)
	r.GET("/query", ownerByQuery, nameBound)
	kites := r.Group("kites")
	kites.DELETE("/early/:id", dropBeforeUse)
	routes(kites.Use(owner))
	return (&http.Server{Handler: r.Handler()}).ListenAndServe()
}

func routes(r gin.IRoutes) {
	r.Handle(http.MethodDelete, "/:id", drop).PUT("/:id", dropBound)
}

func signIn(c *gin.Context) {
	login, err := store.SignIn(c.GetHeader("Authorization"))
	if err != nil {
		c.AbortWithStatus(http.StatusUnauthorized)
		return
	}
	c.Set("login", login)
	c.Set("team", login.TeamID)
	c.Set("wanted", c.Query("kite"))
	c.Next()
}

func owner(c *gin.Context) {
	if !store.Owns(c.MustGet("login").(*store.Login).TeamID, c.Param("id")) {
		c.AbortWithStatusJSON(http.StatusNotFound, gin.H{})
	}
}

func ownerOf(parameter string) gin.HandlerFunc {
	return func(c *gin.Context) {
		if !store.Owns(c.GetInt64("team"), c.Param(parameter)) {
			c.Abort()
		}
	}
}

func dropOtherThanChecked(c *gin.Context) { store.Drop(c.Param("id")) } // want "unchecked-id"

func nested(c *gin.Context) {
	if owner(c); !c.IsAborted() {
		c.Next()
	}
}

func forgetsToAbort(c *gin.Context) {
	if !store.Owns(c.GetInt64("team"), c.Param("id")) {
		c.JSON(http.StatusNotFound, gin.H{})
		return
	}
	c.Next()
}

func drop(c *gin.Context) { store.Drop(c.Params.ByName("id")) }

func dropAfterReturn(c *gin.Context) { store.Drop(c.Param("id")) } // want "unchecked-id.*error"

func dropBeforeUse(c *gin.Context) { store.Drop(c.Param("id")) } // want "unchecked-id"

func dropBound(c *gin.Context) {
	var in struct {
		ID    string `uri:"id" header:"-"`
		Other string `header:"x-other"`
	}
	c.ShouldBindUri(&in)
	c.ShouldBindHeader(&in)
	store.Drop(in.ID)
	store.Drop(in.Other) // want "unchecked-id: header .X-Other"
}

type kite struct {
	TeamID int64  `json:"-"`
	Name   string `json:"name"`
}

// add can be sent a form, which json:"-" does not stop.
func add(c *gin.Context) {
	in := kite{TeamID: c.GetInt64("team")}
	c.ShouldBind(&in)
	store.Add(in.TeamID, in.Name) // want "principal-from-args"
}

func addJSON(c *gin.Context) {
	in := kite{TeamID: c.GetInt64("team")}
	c.ShouldBindJSON(&in)
	c.ShouldBindWith(&in, binding.JSON)
	store.Add(in.TeamID, in.Name)
}

func wanted(ctx context.Context) string { return ctx.Value("wanted").(string) }

func name(c *gin.Context) {
	c.JSON(http.StatusOK, gin.H{"name": store.Name(wanted(c))}) // want "unchecked-id: request parameter .kite"
}

func ownerByQuery(c *gin.Context) {
	if team, ok := c.Get("team"); !ok || !store.Owns(team.(int64), c.Request.URL.Query().Get("id")) {
		c.Abort()
	}
}

func nameBound(c *gin.Context) {
	var in struct {
		ID string `form:"id"`
	}
	c.Bind(&in)
	c.String(http.StatusOK, store.Name(in.ID))
}

type kiteKey struct{}

func replacesRequest(c *gin.Context) {
	c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), kiteKey{}, c.PostForm("kite")))
}

func dropFromRequest(c *gin.Context) {
	store.Drop(c.Request.Context().Value(kiteKey{}).(string)) // want "unchecked-id"
}

func derivesFromItself(c *gin.Context) {
	c.Request = c.Request.WithContext(context.WithValue(c, kiteKey{}, 1))
}

func dropFromItself(c *gin.Context) {
	store.Add(c.Value("organisation").(int64), "")
	store.Drop(wanted(c.Request.Context())) // want "unchecked-id"
}

func Unregistered(c *gin.Context) {
	store.Add(c.GetInt64("team"), "")
	store.Drop(c.Param("id")) // want "unchecked-id"
}
