// Code generated in the shape of oapi-codegen's. DO NOT EDIT.

package openapi

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/oapi-codegen/runtime"
)

type Params struct {
	Twin  *string
	Other string
}

type ServerInterface interface {
	GetKite(w http.ResponseWriter, r *http.Request, id string, params Params)
}

type wrapper struct {
	handler    ServerInterface
	middleware []func(http.Handler) http.Handler
}

func (s *wrapper) GetKite(w http.ResponseWriter, r *http.Request) {
	var (
		id     string
		params Params
	)
	if runtime.BindStyledParameterWithOptions("simple", "id", r.PathValue("id"), &id, runtime.BindStyledParameterOptions{}) != nil ||
		runtime.BindQueryParameter("form", true, false, "twin", r.URL.Query(), &params.Twin) != nil {
		return
	}
	if values, found := r.Header[http.CanonicalHeaderKey("x-other")]; found {
		runtime.BindStyledParameterWithLocation("simple", false, "x-other", runtime.ParamLocationHeader, values[0], &params.Other)
	}
	var h http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.handler.GetKite(w, r, id, params) })
	for _, wrap := range s.middleware {
		h = wrap(h)
	}
	h.ServeHTTP(w, r)
}

func Handler(base string, si ServerInterface, middleware ...func(http.Handler) http.Handler) http.Handler {
	mux, s := http.NewServeMux(), wrapper{si, middleware}
	mux.HandleFunc("GET "+base+"/kites/{id}", s.GetKite)
	return mux
}

type Request struct {
	Id     string
	Params Params
}

type Response interface {
	Visit(w http.ResponseWriter) error
}

type Names []string

func (n Names) Visit(w http.ResponseWriter) error {
	var buf bytes.Buffer
	if err := runtime.JSONMarshalWrite(&buf, n); err != nil {
		return err
	}
	_, err := buf.WriteTo(w)
	return err
}

type Name struct{ Name *string }

func (n Name) Visit(w http.ResponseWriter) error {
	var buf bytes.Buffer
	if err := json.NewEncoder(&buf).Encode(n); err != nil {
		return err
	}
	_, err := buf.WriteTo(w)
	return err
}

type StrictServerInterface interface {
	GetKite(ctx context.Context, request Request) (Response, error)
}

type strictHandler struct{ ssi StrictServerInterface }

func NewStrictHandler(ssi StrictServerInterface) ServerInterface { return &strictHandler{ssi} }

func (s *strictHandler) GetKite(w http.ResponseWriter, r *http.Request, id string, params Params) {
	call := func(ctx context.Context, request any) (any, error) { return s.ssi.GetKite(ctx, request.(Request)) }
	if response, err := call(r.Context(), Request{id, params}); err == nil {
		response.(Response).Visit(w)
	}
}
