// Package cell keeps users' text from being evaluated by a spreadsheet.
package cell

import "strings"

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
