// This command passes values through code that has no model, and sends rows out by every way.
package main

import "net/http"

func main() {
	mux := http.NewServeMux()
	for name, handler := range map[string]http.HandlerFunc{
		"scanned": scanned, "yaml": fromYAML, "kept": keptFromYAML, "twice": parsedTwice, "form": otherForm, "query": sameQuery,
		"decorated": decorated, "pieces": pieces, "replayed": replayed,
		"merged": mergedOver, "filled": mergedInto, "defaults": mergedUnder, "cloned": clonedAndChanged, "original": originalOfClone,
		"loop": pickedInLoop, "index": pickedByIndex, "key": pickedByKey, "compared": pickedAndCompared, "token": pickedBySecret,
	} {
		mux.HandleFunc("POST /"+name, handler)
	}
	mux.HandleFunc("GET /query", queryAsForm)
	for name, handler := range map[string]http.HandlerFunc{
		"csv": asCSV, "zipped": zipped, "page": asPage, "file": toFile, "mail": toMail, "hook": toService,
		"error": inError, "log": onlyLogged, "hash": onlyCompared, "secret": secretToFile, "address": onlyAddressed,
		"written": writtenOn, "copied": copiedOn, "read": readOn, "buffered": writtenThroughWriter, "own": copiedToOwnWriter, "unsent": neverSent,
	} {
		mux.HandleFunc("GET /"+name+"/{kite}", handler)
	}
	mux.HandleFunc("GET /gorilla", gorillaSocket)
	mux.HandleFunc("GET /coder", coderSocket)
	mux.Handle("GET /x", plainSocket())
	http.ListenAndServe(":0", SignedIn(mux))
}
