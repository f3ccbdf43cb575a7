package cli

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/striate/striate/internal/cell"
)

var printable = cell.Printable

// resumeHint says how to finish the run in a folder.
func resumeHint(dir string) string { return "To go on: striate train -resume " + shellWord(dir) }

// shellWord quotes a user's text for a command that they will paste.
func shellWord(s string) string {
	if regexp.MustCompile(`^[\w./-]+$`).MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// A number is a measurement that may be missing: NaN is null in JSON and empty in CSV.
type number float64

func rounded(x float64, places int) number {
	return number(math.Round(x*math.Pow10(places))/math.Pow10(places) + 0) // adding 0 turns -0 into 0
}

// precise keeps four decimal places, or as many more as four digits need.
func precise(x float64) number {
	if !(0 < x && x < 1) {
		return rounded(x, 4)
	}
	return rounded(x, 3-int(math.Floor(math.Log10(x))))
}

func (n number) String() string {
	if math.IsNaN(float64(n)) {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

func (n number) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(n.String(), "null")), nil }
