// Package checker is the machinery that rules share: it shows them each trace, finds the violations
// that they name, and collects their findings.
package checker
