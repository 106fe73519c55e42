// Golangci-lint is the real golangci-lint, with the tenantvet plugin built in.
//
// It is a module of its own because golangci-lint is under the GPL, and has many dependencies that
// tenantvet does not need.
package main

import (
	"fmt"
	"os"
	"runtime"

	"github.com/golangci/golangci-lint/v2/pkg/commands"
	"github.com/golangci/golangci-lint/v2/pkg/exitcodes"

	_ "github.com/tenantvet/tenantvet/analyzer/golangci"
)

func main() {
	// With any other version, golangci-lint would key its cache by that and not by this executable.
	info := commands.BuildInfo{Version: "(devel)", GoVersion: runtime.Version(), Commit: "v2.15.0 with tenantvet", Date: "(unknown)"}
	if err := commands.Execute(info); err != nil {
		fmt.Fprintln(os.Stderr, "golangci-lint:", err)
		os.Exit(exitcodes.Failure)
	}
}
