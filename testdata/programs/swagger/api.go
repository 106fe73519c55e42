// Code generated in the manner of go-swagger, for two kinds of operation. DO NOT EDIT.

package main

import (
	"net/http"

	"github.com/go-openapi/runtime"
	"github.com/go-openapi/runtime/middleware"
)

type KitesAPI struct {
	middleware.RoutableAPI
	context  *middleware.Context
	handlers map[string]map[string]http.Handler

	KeyAuth       func(string) (*Member, error)
	APIAuthorizer runtime.Authorizer

	Show, Peek, Rename, Spy KiteHandler
}

func (o *KitesAPI) Serve(builder middleware.Builder) http.Handler {
	o.context = middleware.NewRoutableContext(nil, o, nil)
	o.handlers = map[string]map[string]http.Handler{}
	o.handlers["GET"] = map[string]http.Handler{}
	o.handlers["GET"]["/kites/{kite}"] = &secured{o.context, o.Show}
	o.handlers["GET"]["/peek/{kite}"] = &secured{o.context, o.Peek}
	o.handlers["GET"]["/spy/{kite}"] = &secured{o.context, o.Spy}
	o.handlers["PUT"] = map[string]http.Handler{}
	o.handlers["PUT"]["/kites/{kite}"] = &secured{o.context, o.Rename}
	return o.context.APIHandler(builder)
}

type KiteBody struct {
	Team int64  `json:"team"`
	Name string `json:"name"`
}

type KiteParams struct {
	HTTPRequest *http.Request `json:"-"`
	Kite        string
	Body        *KiteBody
}

func (*KiteParams) BindRequest(*http.Request, *middleware.MatchedRoute) error { return nil }

type KiteOK struct{ Payload string }

func (o *KiteOK) WriteResponse(w http.ResponseWriter, producer runtime.Producer) {
	producer.Produce(w, o.Payload)
}

type KiteHandler interface {
	Handle(KiteParams, *Member) middleware.Responder
}

type KiteHandlerFunc func(KiteParams, *Member) middleware.Responder

func (f KiteHandlerFunc) Handle(params KiteParams, member *Member) middleware.Responder {
	return f(params, member)
}

type secured struct {
	Context *middleware.Context
	Handler KiteHandler
}

func (o *secured) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, routed, _ := o.Context.RouteInfo(r)
	if routed != nil {
		*r = *routed
	}
	caller, _, err := o.Context.Authorize(r, route)
	var params KiteParams
	if err == nil {
		err = o.Context.BindValidRequest(r, route, &params)
	}
	if err != nil {
		o.Context.Respond(w, r, route.Produces, route, err)
		return
	}
	o.Context.Respond(w, r, route.Produces, route, o.Handler.Handle(params, caller.(*Member)))
}
