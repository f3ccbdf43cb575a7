package cli

import "github.com/striate/striate/internal/cell"

type number = cell.Number

var (
	printable = cell.Printable
	rounded   = cell.Round
	shellWord = cell.ShellWord
)

// resumeHint says how to finish the run in a folder.
func resumeHint(dir string) string { return "To go on: striate train -resume " + shellWord(dir) }
