package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// profiled adds the flags that take profiles of a command.
func profiled(define func(*flag.FlagSet) action) func(*flag.FlagSet) action {
	return func(flags *flag.FlagSet) action {
		act := withProfile(define(flags), flags.String("cpuprofile", "", "write a CPU profile to `file`"), startCPUProfile)
		return withProfile(act, flags.String("memprofile", "", "write a heap profile to `file`"), startHeapProfile)
	}
}

// withProfile creates the file first, so that a bad path is told before a long run.
func withProfile(act action, name *string, start func(*os.File) (stop func() error, err error)) action {
	return func(s *session, operands []string) (status int, err error) {
		if *name == "" {
			return act(s, operands)
		}
		file, err := os.Create(workspace.Resolve(s.dir, *name))
		if err != nil {
			return 0, fmt.Errorf("cannot write the profile: %w", err)
		}
		stop, err := start(file)
		if err != nil {
			return 0, errors.Join(err, file.Close())
		}
		status, err = act(s, operands)
		return status, errors.Join(err, stop(), file.Close())
	}
}

func startCPUProfile(file *os.File) (func() error, error) {
	return func() error { pprof.StopCPUProfile(); return nil }, pprof.StartCPUProfile(file)
}

func startHeapProfile(file *os.File) (func() error, error) {
	return func() error {
		runtime.GC() // the profile is only as recent as the last collection
		return pprof.Lookup("allocs").WriteTo(file, 0)
	}, nil
}
