package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// meter shows progress once a run has gone on long enough for someone to wonder.
type meter struct {
	status  atomic.Pointer[string]
	done    chan struct{}
	showing sync.WaitGroup
}

func startMeter(w io.Writer) *meter {
	if isTerminal(w) {
		const clearLine = "\r\x1b[K"
		return newMeter(w, time.Second, 100*time.Millisecond, clearLine+"tenantvet: %s", clearLine)
	}
	// A log keeps every line, so it gets few.
	return newMeter(w, 15*time.Second, 15*time.Second, "tenantvet: %s\n", "")
}

func newMeter(w io.Writer, delay, interval time.Duration, format, last string) *meter {
	m := &meter{done: make(chan struct{})}
	m.status.Store(new("listing packages"))
	m.showing.Go(func() {
		for wait, closing := delay, ""; ; wait, closing = interval, last {
			// Progress that cannot be shown is no loss.
			select {
			case <-time.After(wait):
				_, _ = fmt.Fprintf(w, format, *m.status.Load())
			case <-m.done:
				_, _ = io.WriteString(w, closing)
				return
			}
		}
	})
	return m
}

// stage returns the function through which one stage of the work tells how far it has come.
// A total of 0 says only that it has begun.
func (m *meter) stage(name string) func(done, total int) {
	return func(done, total int) {
		if total == 0 {
			m.status.Store(&name)
		} else {
			m.status.Store(new(fmt.Sprintf("%s, %d of %d", name, done, total)))
		}
	}
}

func (m *meter) stop() {
	close(m.done)
	m.showing.Wait()
}
