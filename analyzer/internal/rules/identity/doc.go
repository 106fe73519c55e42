// Package identity reports weak ways of finding out who the caller is.
package identity
