package differential

// fault is a way to get a check wrong. Whether it lets anyone through is for the runner to find.
type fault string

const (
	sound         fault = ""
	leftOut       fault = "left out"
	hollow        fault = "helper checks nothing"
	existenceOnly fault = "only existence is checked"
	wrongTable    fault = "wrong table"
	wrongValue    fault = "wrong value"
	ignored       fault = "result ignored"
	onlyLogged    fault = "only logged"
	noReturn      fault = "no return after refusing"
	orForAnd      fault = "or for and"
	oneBranch     fault = "one branch only"
	afterUse      fault = "check after the use"
	userAsTenant  fault = "user ID as tenant"
	chosenTenant  fault = "tenant from the request"
	roleSkips     fault = "tenant role skips the check"
	oneKindSkips  fault = "one implementation checks nothing"
	firstOnly     fault = "only the first of a list"
	lastOnly      fault = "only the last of a list"
	anyOfList     fault = "any of a list will do"
	looseChild    fault = "child not tied to the checked parent"
)

// faultPrefix starts the idiom that names a fault.
const faultPrefix = "fault: "

// mayBreak is called wherever a route could have a fault. It gives each route at most one, so that the
// cause of a disagreement is plain.
func (b *builder) mayBreak(faults weights[fault]) fault {
	if b.broken || !b.chance(33) {
		return sound
	}
	f := faults.pick(b.dice)
	b.broken = true
	b.idiom(faultPrefix + string(f))
	return f
}

// onlyIf is a weight that counts under a condition.
func onlyIf(condition bool, weight int) int {
	if condition {
		return weight
	}
	return 0
}
