// Package cell keeps users' text from being evaluated by a spreadsheet, or from steering a terminal.
package cell

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Printable keeps a user's text on one line, by quoting it if it has control characters or is not UTF-8.
func Printable(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(s)
	}
	return s
}

// formula reports whether a spreadsheet would evaluate a cell.
func formula(s string) bool { return s != "" && strings.ContainsRune("=+-@\t\r", rune(s[0])) }

// Text keeps a user's text from being read as a formula.
func Text(s string) string {
	if formula(s) {
		return "'" + s
	}
	return s
}

// Path is Text for a path, which it leaves usable.
func Path(path string) string {
	if formula(path) {
		return "./" + path
	}
	return path
}

var plainWord = regexp.MustCompile(`^[\w./,-]+$`)

// ShellWord quotes a user's text for a command that they will paste.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
