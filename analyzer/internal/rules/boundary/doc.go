// Package boundary reports the ways by which an entry point reaches another tenant's rows or columns.
package boundary
