// Package differential tests the whole engine against what programs really do. It generates services
// from a grammar of idioms, with checks left out or broken at random, calls every route as one tenant
// with another's IDs, and compares what happened with the engine's verdict.
//
//	go test ./analyzer/internal/engine/differential -v -routes 10000 -seed 2
//
// A service depends only on the seed and its number. So -service N -keep DIR leaves a module that holds
// that one alone, on which the command can be run.
package differential
