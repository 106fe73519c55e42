// Package members has a schema whose roles inherit from each other.
package members
