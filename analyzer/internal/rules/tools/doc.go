// Package tools reports faults of tools that a model calls.
package tools
