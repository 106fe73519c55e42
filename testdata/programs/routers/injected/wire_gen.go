// Code generated in the shape of Wire's. DO NOT EDIT.

//go:build !wireinject

package injected

import "net/http"

func initialise() (http.Handler, func(), error) {
	routes := allRoutes()
	chosen, err := newStrict()
	if err != nil {
		return nil, nil, err
	}
	return newHandler(routes, chosen), func() {}, nil
}
