// Tenantvet finds tenant-isolation bugs in Go services and MCP tool servers.
//
// Run "tenantvet help" for its commands, or use it as "go vet -vettool".
package main

import "github.com/tenantvet/tenantvet/analyzer/cli"

func main() { cli.Main() }
