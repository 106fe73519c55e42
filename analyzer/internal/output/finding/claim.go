package finding

// Claim is what a finding says about its statement, in the detail that replaying it needs.
// Parameters are named by their index in the parsed statement.
type Claim struct {
	Kind ClaimKind
	// Text is the statement as written.
	Text string
	// Ref indexes the references of the statement's verdict.
	Ref int
	// Column is the column at fault in a Stores claim.
	Column string
	// Param holds the caller's choice of owner if ChoosesOwner is set, and the value of a Stores claim.
	Param        int
	ChoosesOwner bool
	// Trusted lists the parameters that hold the principal's own values on the finding's path.
	Trusted []int
	// Set and Unset list the parameters that on that path are never, and always, empty or false.
	Set, Unset []int
}

// ClaimKind is what a statement is said to do.
type ClaimKind uint8

// The kinds of claim.
const (
	// Reaches says that an entry point reads or changes another tenant's rows.
	Reaches ClaimKind = iota
	// Stores says that an entry point writes another tenant's key or owner into a column.
	Stores
	// Unconfined says that the statement changes another tenant's row if it is given that row's key.
	Unconfined
	// Misses says that the statement, given such a key, changes nothing and raises no error.
	Misses
)
