// Package web models net/http, and the routers and frameworks that serve HTTP.
package web

import "github.com/tenantvet/tenantvet/analyzer/internal/models"

// Register adds the family's models to the table.
func Register(t models.Table) {
	addHTTP(t)
	addNegroni(t)
	addRequestValues(t)
	addChi(t)
	addGorilla(t)
	addHTTPRouter(t)
	addEcho(t)
	addGin(t)
	addFiber(t)
	addSwagger(t)
}

// Shapes are the signatures of HTTP handlers.
var Shapes = []models.HandlerShape{
	{Matches: models.IsHTTPHandler, Serve: models.ServeHTTPRoute},
	{Matches: models.Takes("net/http.ResponseWriter", "net/http.Request", httprouter+".Params"), Serve: models.ServeWithParams},
	{Matches: isWebHandler(echoContext, 1), Serve: serveWeb},
	{Matches: isWebHandler(ginContext, 0), Serve: serveWeb},
	{Matches: isWebHandler(fiberContext, 1), Serve: serveWeb},
}
