package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// expandWildcards does what Windows' shells leave to the program: it replaces an operand that has * or ? by the paths
// that match it, in either letter case and without hidden files. One that matches nothing stays, to be reported.
func expandWildcards(operands []string) (expanded []string) {
	for _, operand := range operands {
		var matches []string
		if first := strings.IndexAny(operand, "*?"); first >= 0 {
			folder, _ := filepath.Split(operand[:first])
			matches, _ = filepath.Glob(strings.ReplaceAll(folder, "[", "[[]") + eitherCase(operand[len(folder):]))
			matches = slices.DeleteFunc(matches, func(path string) bool { return filepath.Base(path)[0] == '.' })
		}
		if len(matches) == 0 {
			matches = []string{operand}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

// eitherCase turns wildcards into a pattern for [filepath.Glob], in which a bracket is only itself.
func eitherCase(wildcards string) (pattern string) {
	for _, r := range wildcards {
		if unicode.IsLetter(r) || r == '[' {
			pattern += string([]rune{'[', unicode.ToLower(r), unicode.ToUpper(r), ']'})
		} else {
			pattern += string(r)
		}
	}
	return pattern
}
