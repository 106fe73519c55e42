package finding

import "path"

// SignIn says whether a caller has to be known before a statement runs.
type SignIn string

// The demands for a sign-in: on every path, on some, and on none.
const (
	SignInRequired SignIn = "required"
	SignInOptional SignIn = "optional"
	SignInNone     SignIn = "none"
)

// Weaker reports whether more callers get past s than past other. Nothing is weaker or stronger than
// the zero value.
func (s SignIn) Weaker(other SignIn) bool {
	return other == SignInRequired && s == SignInOptional || s == SignInNone && other != SignInNone && other != ""
}

// Subject is a statement that a finding is about. For a finding about none, only the table may be set.
type Subject struct {
	Statement  Place
	Table, SQL string
	// SignIn is set if the finding has an entry point.
	SignIn SignIn
}

// Inventory names what a program has, so that a name which has changed can be told from a new one.
type Inventory struct {
	Entries map[string]bool
	// Functions is keyed by QualifiedFunction.
	Functions map[string]bool
}

// QualifiedFunction tells the place's function from those of other packages.
func (p Place) QualifiedFunction() string { return path.Dir(p.File) + " " + p.Function }
