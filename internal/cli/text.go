package cli

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// printable keeps a user's text on one line, and from steering the terminal.
func printable(s string) string {
	if strings.ContainsFunc(s, unicode.IsControl) {
		return strconv.Quote(s)
	}
	return s
}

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

func (n number) String() string {
	if math.IsNaN(float64(n)) {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

func (n number) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(n.String(), "null")), nil }
