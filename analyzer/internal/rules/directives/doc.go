// Package directives reports directives that have no effect.
package directives
