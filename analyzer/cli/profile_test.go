package cli

import (
	"bytes"
	"compress/gzip"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestProfiles(t *testing.T) {
	dir := service(t, nil)
	invoke(dir, "-cpuprofile", "cpu.out", "-memprofile", "heap.out").expect(t, exitFindings)
	for name, sampleType := range map[string]string{"cpu.out": "nanoseconds", "heap.out": "alloc_space"} {
		reader, err := gzip.NewReader(strings.NewReader(testenv.Read(t, filepath.Join(dir, name))))
		if err != nil {
			t.Fatal(name, err)
		}
		if profile, err := io.ReadAll(reader); err != nil || !bytes.Contains(profile, []byte(sampleType)) {
			t.Errorf("%s is no profile of %s: %v", name, sampleType, err)
		}
	}
	invoke(dir, "-memprofile", "missing/heap.out").expect(t, exitTrouble, "cannot write the profile")
}
