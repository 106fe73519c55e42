// This command relies on details of how libraries behave, each as their source has it.
package main

import "net/http"

func main() {
	mux := http.NewServeMux()
	mux.Handle("/official", SignedIn(officialServer()))
	mux.Handle("/mark3", SignedIn(mark3Server()))
	mux.Handle("/gin/", SignedIn(ginEngine()))
	mux.Handle("/connect/", SignedIn(connectServer()))
	mux.Handle("/query", SignedIn(graphServer()))
	mux.HandleFunc("GET /logged", errorOnlyLogged)
	mux.HandleFunc("GET /expired", expiredAccepted)
	mux.HandleFunc("GET /request", fromRequest)
	go serveGRPC()
	go serveFiber()
	http.ListenAndServe(":0", mux)
}
