//go:build !unix

package main

import "os"

// peakMemory is unknown where the system keeps no account of a finished process.
func peakMemory(*os.ProcessState) int64 { return 0 }
