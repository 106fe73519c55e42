//go:build !unix

package pgtemp

import (
	"fmt"
	"runtime"
	"syscall"
)

func unprivileged(string) (*syscall.SysProcAttr, error) {
	return nil, fmt.Errorf("a throwaway server needs Unix, and this is %s", runtime.GOOS)
}
