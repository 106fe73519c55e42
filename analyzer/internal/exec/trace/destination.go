package trace

// Destination says where the value of a Response goes.
type Destination uint8

// The destinations.
const (
	// ToCaller is the answer to the request.
	ToCaller Destination = iota
	// Outside is a file, mail, a process or another service.
	Outside
)
