package cli

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

const overview = `tenantvet finds the places where one tenant of a Go service can reach another's rows.
Run it in a module. It needs no config and no database, and never runs your code.
`

const closing = `
Exit status: 0 nothing found, 1 findings, 2 something could not be loaded.
As a vet tool: go vet -vettool="$(which tenantvet)" ./...
TENANTVET_CACHE names the cache folder, or is "off". NO_COLOR turns colour off.
Run tenantvet help COMMAND for a command's flags.
`

func help(chosen command, flags *flag.FlagSet) string {
	var flagText, text strings.Builder
	flags.SetOutput(&flagText)
	flags.PrintDefaults()
	isDefault := chosen.name == commands[0].name
	if isDefault {
		fmt.Fprintf(&text, "%s\nUsage: tenantvet [command] [flags] [packages]\n\nCommands:\n", overview)
		for _, c := range commands {
			fmt.Fprintf(&text, "  %-9s %s\n", c.name, c.summary)
		}
	} else {
		fmt.Fprintf(&text, "Usage: tenantvet %s [flags] %s\n\n%s%s.\n", chosen.name, chosen.operands, strings.ToUpper(chosen.summary[:1]), chosen.summary[1:])
	}
	if flagText.Len() > 0 {
		fmt.Fprintf(&text, "\nFlags of %s:\n%s", chosen.name, flagText.String())
	}
	if isDefault {
		text.WriteString(closing)
	}
	return text.String()
}

func defineVersion(*flag.FlagSet) action {
	return func(s *session, _ []string) (int, error) {
		_, err := fmt.Fprintf(s.stdout, "tenantvet %s, built with %s\n", version(), runtime.Version())
		return exitClean, err
	}
}

// version is what the go command recorded: a tag, a commit, or nothing.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
