// Package writes reports UPDATE and DELETE statements that lack a defence, whoever calls them.
package writes
