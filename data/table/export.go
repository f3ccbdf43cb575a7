package table

import (
	"encoding/csv"
	"regexp"
	"strings"

	"github.com/striate/striate/internal/cell"
)

var number = regexp.MustCompile(`^-?\d*\.?\d+([eE][-+]?\d+)?$`)

// CSV is the table for a spreadsheet. Text that would be taken for a formula gets a ' before it.
func (t *Table) CSV() string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		cells := make([]string, len(row))
		for i, c := range row {
			if cells[i] = c; !number.MatchString(c) {
				cells[i] = cell.Text(c)
			}
		}
		_ = w.Write(cells) // a Builder does not fail
	}
	w.Flush()
	return text.String()
}

// inLaTeX spells what LaTeX would obey, join into a ligature, or set as another character.
// A bracket or star is braced, as the \\ before it would take it for an argument.
var inLaTeX = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`"`, `\texttt{"}`, "`", `\textasciigrave{}`, `[`, `{[}`, `*`, `{*}`, `--`, `{-}{-}`,
	`±`, `$\pm$`, `°`, `\textdegree{}`,
)

// LaTeX is the table as a tabular environment, which needs no package.
func (t *Table) LaTeX() string {
	line := func(cells []string) string {
		return join(cells, " & ", func(s string) string { return inLaTeX.Replace(cell.Printable(s)) }) + ` \\` + "\n"
	}
	var text strings.Builder
	text.WriteString(`\begin{tabular}{` + strings.Repeat("l", len(t.Header)) + "}\n")
	text.WriteString("\\hline\n" + line(t.Header) + "\\hline\n")
	for _, row := range t.Rows {
		text.WriteString(line(row))
	}
	return text.String() + "\\hline\n\\end{tabular}\n"
}
