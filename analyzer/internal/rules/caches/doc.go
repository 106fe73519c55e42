// Package caches reports caches that mix tenants up, or outlive a permission.
package caches
