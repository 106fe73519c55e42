package trace

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// Cache is a map, a library's cache or a store of keys that requests share.
type Cache struct {
	// ID is the same for all uses of one cache within a request.
	ID string
	// Remote says that the cache is in another process.
	Remote bool
}

// CacheRead is a look-up in a cache.
type CacheRead struct {
	Moment
	Cache
	Key *flow.Value
	// Hit is what the look-up yields if the key is there.
	Hit *flow.Value
	// Passed is true on the paths that make the look-up.
	Passed *flow.Value
}

// CacheFill puts a value in a cache after a look-up in it.
type CacheFill struct {
	Moment
	Read       *CacheRead
	Key, Value *flow.Value
	// Loaders are the statements between the look-up and this moment, which a hit leaves out.
	Loaders []*Statement
	// Through, if set, is the call that gives a hit and a miss the same way out.
	Through *interp.Frame
	// Expires says that the library drops the entry by itself.
	Expires bool
}

// Annotation is the Model of what was read from a tool's annotations. It is unknown, so that each
// test of it shows.
type Annotation struct {
	// Site is where it was read.
	Site interp.Site
	// Actual is the value that the annotation has.
	Actual *flow.Value
	// Read is true on the paths that have read it.
	Read flow.Cell
}

// IsModel implements flow.Model.
func (*Annotation) IsModel() {}

// Token is a parse of a token that does not verify it or whose error is dropped. It is also the Model of the claims that it yields.
type Token struct {
	Moment
	Raw *flow.Value
	// Failure is the error of a parse that verifies, or nil if the parse does not.
	Failure *flow.Value
}

// IsModel implements flow.Model.
func (*Token) IsModel() {}

// Verification is a call that may verify a token.
type Verification struct {
	Moment
	// Input is what the call is given.
	Input *flow.Value
	// Remote says that it is a request to another server, which may be about anything.
	Remote bool
	// Passed is true on the paths where the call was made and succeeded.
	Passed flow.Cell
}

// Identity is what a verifier hands to a library as the caller's identity.
type Identity struct {
	Moment
	Value *flow.Value
}

// Host is the reading of a URL's host.
type Host struct {
	Moment
	URL, Value *flow.Value
}

// Absence is a test of whether a part of the principal, or a credential, is missing.
type Absence struct {
	Moment
	Subject *flow.Value
	// Missing and Present are true on the paths that make the test and find it so.
	Missing, Present flow.Cell
	// Entry is what the test yields if it is a look-up in a map, and otherwise nil.
	Entry *flow.Value
	// Allows says that the function then returns true, or a nil error, at once.
	Allows bool
}

// AnnotationIn returns an annotation that a condition tests, or nil.
func AnnotationIn(condition *flow.Value) *flow.Value {
	fuel := 32
	var find func(v *flow.Value) *flow.Value
	find = func(v *flow.Value) *flow.Value {
		if fuel--; v == nil || fuel < 0 {
			return nil
		}
		if _, ok := v.Model.(*Annotation); ok {
			return v
		}
		if v.Kind == flow.Not || v.Kind == flow.Equal || v.Kind == flow.Choice {
			for i := len(v.Args) - 1; i >= 0; i-- {
				if found := find(v.Args[i]); found != nil {
					return found
				}
			}
		}
		return nil
	}
	return find(condition)
}
