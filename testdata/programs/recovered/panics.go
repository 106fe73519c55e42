package recovered

import (
	"errors"
	"fmt"
	"log"
	"net/http"
)

func mustOwn(r *http.Request, id string) {
	if !owns(r, id) {
		panic("denied")
	}
}

func logged(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Print(cause)
		}
	}()
	work()
}

func CarriesOn(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	logged(func() { mustOwn(r, id) })
	remove(id) // want "unchecked-id.*error"
}

func StopsInside(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	logged(func() {
		mustOwn(r, id)
		remove(id)
	})
}

// losesError sets a variable that is not its result.
func losesError(r *http.Request, id string) error {
	var err error
	defer func() {
		if recover() != nil {
			err = errors.New("denied")
		}
	}()
	mustOwn(r, id)
	return err
}

func keepsError(r *http.Request, id string) (err error) {
	defer asError(&err)
	mustOwn(r, id)
	return nil
}

func asError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func LosesError(_ http.ResponseWriter, r *http.Request) {
	if id := r.PathValue("id"); losesError(r, id) == nil {
		remove(id) // want "unchecked-id.*error"
	}
}

func KeepsError(_ http.ResponseWriter, r *http.Request) {
	if id := r.PathValue("id"); keepsError(r, id) == nil {
		remove(id)
	}
}

func passesOn(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(cause)
		}
	}()
	work()
}

func PanicsAgain(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	passesOn(func() { mustOwn(r, id) })
	remove(id)
}

func ByLogger(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	logged(func() {
		if !owns(r, id) {
			log.Panic("denied")
		}
	})
	remove(id) // want "unchecked-id.*error"
}

func Exits(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	logged(func() {
		if !owns(r, id) {
			log.Fatal("denied")
		}
	})
	remove(id)
}

func CleansUpAfterRefusal(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	defer func() { // want "unchecked-id.*error"
		if recover() != nil {
			remove(id)
		}
	}()
	mustOwn(r, id)
}

func CleansUpAfterAnything(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	defer func() { // want "undecided.*panic"
		if recover() != nil {
			remove(id)
		}
	}()
	fmt.Fprint(w, r.Form["name"][0])
}

func CleansUpOwn(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	if !owns(r, id) {
		return
	}
	defer func() {
		if recover() != nil {
			remove(id)
		}
	}()
	fmt.Fprint(w, r.Form["name"][0])
}

func SendsCause(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprint(w, cause)
		}
	}()
	panic(label(r.PathValue("id"))) // want "unchecked-id.*error"
}

type crate struct{ ID string }

func find(r *http.Request, id string) *crate {
	if !owns(r, id) {
		return nil
	}
	return &crate{id}
}

func probe(r *http.Request, id string) {
	defer func() { recover() }() // want "undecided.*panic"
	log.Print(find(r, id).ID)
}

func ByNilPointer(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	probe(r, id)
	remove(id)
}

func lookUp(r *http.Request, id string) any {
	if !owns(r, id) {
		return "denied"
	}
	return crate{id}
}

func insist(r *http.Request, id string) {
	defer func() { recover() }() // want "undecided.*panic"
	log.Print(lookUp(r, id).(crate))
}

func ByAssertion(_ http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	insist(r, id)
	remove(id)
}
