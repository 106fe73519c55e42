package finding

// Repair is what the engine knows about mending the call at a finding's Statement.
type Repair struct {
	// Text is the SQL as the program holds it.
	Text string
	// Predicate confines the statement. It needs one of the finding's Principals.
	Predicate *Predicate
	// Count makes the function notice that no row matched.
	Count *CountTest
	// Refusal says why the finding gets no fix or, beside a Predicate, why that comes with no Count.
	Refusal string
	// Routes are the entry points that reach a statement which lacks an owner test.
	Routes Routes
}

// Routes names entry points, by what they do before a statement.
type Routes struct{ Unchecked, Undecided, Checked []string }

// Predicate is an owner test that a statement lacks.
type Predicate struct {
	Column string
	// Insertions are in order of offset.
	Insertions []Insertion
	// TextArg is the argument of the call that holds the SQL, without the receiver.
	TextArg int
	// Name is that of the new placeholder. If it has none, its value goes at Index among the call's
	// bound values, of which there are Bound so far.
	Name         string
	Index, Bound int
}

// Insertion puts text at a byte offset.
type Insertion struct {
	Offset int
	Text   string
}

// CountTest describes a call that returns a row count, and the function around it.
type CountTest struct {
	// ResultType is the qualified type of the call's first result, with no major version.
	ResultType string
	// Zeros has the zero value of each of the function's results, or "" where that needs the type's
	// name, as for a struct.
	Zeros []string
	// Fails says that the function's last result is an error.
	Fails bool
	// Handler says that the function is an entry point, and InTool that some tool reaches it.
	Handler, InTool bool
	// OnlyChanged says that the database counts the rows that changed, and not all that matched.
	OnlyChanged bool
}
