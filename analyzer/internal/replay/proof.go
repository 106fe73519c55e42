package replay

// Outcome is what the database showed.
type Outcome string

// The outcomes.
const (
	// Reproduced says that the statement did what the finding claims.
	Reproduced Outcome = "reproduced"
	// NotReproduced says that the statement worked on the caller's own rows and did not do that.
	NotReproduced Outcome = "not-reproduced"
	// Unsupported says that the claim could not be put to the test.
	Unsupported Outcome = "unsupported"
)

// Proof is the record of one replay. Tenant 1 is the caller, and tenant 2 the victim.
type Proof struct {
	Outcome Outcome `json:"outcome"`
	// Reason says in a clause what happened, or what stood in the way.
	Reason string `json:"reason"`
	// Exposure says whether a caller can get at what the finding claims, and Routes by which entry points.
	// Both are the analyzer's word, and are empty for a finding that is not about a statement's rows.
	Exposure Exposure `json:"exposure,omitempty"`
	Routes   []string `json:"routes,omitempty"`
	// Demo is the command that shows the rule at work, where the fault is not the statement's.
	Demo string `json:"demo,omitempty"`
	// TranslatedFrom names the dialect, unless the statement ran as written.
	TranslatedFrom string `json:"translated_from,omitempty"`
	// SQL is what tenant 1 ran, with its values in place.
	SQL     []string `json:"sql,omitempty"`
	Rows    []Row    `json:"rows,omitempty"`
	Control *Control `json:"control,omitempty"`
	// Notes says where the replay differs from the real statement or schema.
	Notes []string `json:"notes,omitempty"`
	// File is where the script was written, if it was.
	File string `json:"script,omitempty"`

	// Script replays the proof in the sqlite3 shell. It is empty if the outcome is Unsupported.
	Script string `json:"-"`
}

// Row is a row that a statement returned or wrote.
type Row struct {
	// Effect is "returned", "inserted", "updated" or "deleted".
	Effect string `json:"effect"`
	Table  string `json:"table,omitempty"`
	// Tenant is whose the row was before the statement, or 0 if it is new, global or a result.
	Tenant int     `json:"tenant,omitempty"`
	Values []Value `json:"values"`
}

// Value is a column of a row, spelled as a SQL literal.
type Value struct {
	Column string `json:"column"`
	Value  string `json:"value"`
	// Was is set where an update changed the value.
	Was string `json:"was,omitempty"`
}

// Control is the same replay with the fault mended.
type Control struct {
	// Fix says in a phrase what was mended.
	Fix string   `json:"fix"`
	SQL []string `json:"sql"`
	// Stops says that the attempt on tenant 2 now comes to nothing, or is noticed.
	Stops bool `json:"stops_foreign"`
	// Works says that the statement still acts on tenant 1's own rows.
	Works bool `json:"works_on_own"`
}
