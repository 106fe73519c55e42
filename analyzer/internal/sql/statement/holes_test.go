package statement

import (
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// drafted reads "§" as a value that the program puts into the text.
func drafted(text string) draft {
	d := draft{parts: strings.Split(text, "§")}
	for range d.parts[1:] {
		d.holes = append(d.holes, flow.Unknown())
	}
	return d
}

var fillings = map[string]string{
	"DELETE FROM t WHERE id = §":            "DELETE FROM t WHERE id = ?",
	"DELETE FROM t WHERE id = '§'":          "DELETE FROM t WHERE id = ?",
	"DELETE FROM t WHERE id IN (§)":         "DELETE FROM t WHERE id IN (?)",
	"DELETE FROM t WHERE a = $1 AND b = §":  "DELETE FROM t WHERE a = $1 AND b =  :value1",
	"DELETE FROM t WHERE a = $1 AND b = $§": "DELETE FROM t WHERE a = $1 AND b =  :value1",
	"DELETE FROM t WHERE a = 1§":            "DELETE FROM t WHERE a = 1 AND gap",
}

func TestFill(t *testing.T) {
	for text, want := range fillings {
		if got := drafted(text).fill(" AND gap").text; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// FuzzFill checks that every hole becomes either a placeholder or a gap.
func FuzzFill(f *testing.F) {
	for text := range fillings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := drafted(text)
		for _, filler := range fillers {
			if got := d.fill(filler); len(got.inline)+len(got.gaps) != len(d.holes) {
				t.Errorf("%d holes gave %d values and %d gaps", len(d.holes), len(got.inline), len(got.gaps))
			}
		}
	})
}
