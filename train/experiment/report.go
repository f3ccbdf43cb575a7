package experiment

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/output"
)

// NotRun marks a cell of a table that was not measured.
const NotRun = "not run"

// A Sample is one cell's values for each seed.
type Sample []Values

// Of returns one value for each seed that has it.
func (s Sample) Of(name string) (values []float64) {
	for _, v := range s {
		if x, ok := v[name]; ok {
			values = append(values, x)
		}
	}
	return values
}

// Mean is NaN if no seed has the value.
func (s Sample) Mean(name string) float64 {
	if values := s.Of(name); len(values) > 0 {
		return stat.Mean(values, nil)
	}
	return math.NaN()
}

// Spread writes the mean and, for several seeds, the standard deviation.
func (s Sample) Spread(name string, places int) string {
	switch values := s.Of(name); len(values) {
	case 0:
		return NotRun
	case 1:
		return fmt.Sprintf("%.*f", places, values[0])
	default:
		return fmt.Sprintf("%.*f ± %.*f", places, stat.Mean(values, nil), places, stat.StdDev(values, nil))
	}
}

// A Section is a table under its caption, which says how it was measured.
type Section struct {
	Caption string
	Table   *table.Table
}

// A Figure is saved under the experiment's name, followed by its own if it has one.
type Figure struct {
	Name string
	*plot.Figure
}

// A Report is what an experiment found.
type Report struct {
	Title    string
	Sections []Section
	Figures  []Figure
	Cells    []Cell   // the raw results
	Files    []string // that it was saved as
}

// Add appends a section with an empty table, and returns the table.
func (r *Report) Add(caption string, header ...string) *table.Table {
	r.Sections = append(r.Sections, Section{caption, table.New(header...)})
	return r.Sections[len(r.Sections)-1].Table
}

// Draw appends a figure that is saved under the experiment's own name.
func (r *Report) Draw(f *plot.Figure) { r.Figures = append(r.Figures, Figure{Figure: f}) }

// Claims appends the section that says whether each of the source's claims held.
// The function that it returns adds one, with the figures that decide it.
func (r *Report) Claims() func(claim string, held bool, evidence string, figures ...float64) {
	t := r.Add("The source's claims.", "claim", "held", "evidence")
	return func(claim string, held bool, evidence string, figures ...float64) {
		args := make([]any, len(figures))
		for i, x := range figures {
			args[i] = x
			if math.IsNaN(x) {
				t.Add(claim, NotRun, "")
				return
			}
		}
		verdict := "no"
		if held {
			verdict = "yes"
		}
		t.Add(claim, verdict, fmt.Sprintf(evidence, args...))
	}
}

func (r *Report) text(title string, show func(*table.Table) string) string {
	parts := []string{title}
	for _, s := range r.Sections {
		parts = append(parts, s.Caption, strings.TrimSpace(show(s.Table)))
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// String is the report for a terminal.
func (r *Report) String() string { return r.text(r.Title, (*table.Table).String) }

// Markdown is the report for a notebook or a file.
func (r *Report) Markdown() string { return r.text("### "+r.Title, (*table.Table).Markdown) }

// LaTeX is the report's tables for a paper, each after its caption as a comment.
func (r *Report) LaTeX() string {
	var parts []string
	for _, s := range r.Sections {
		comment := "% " + strings.NewReplacer("\n", "\n% ", "\r", " ").Replace(s.Caption)
		parts = append(parts, comment+"\n"+s.Table.LaTeX())
	}
	return strings.Join(parts, "\n")
}

// checkReportFiles refuses to go on where an experiment's tables or cells would replace another file.
func checkReportFiles(prefix, name string) error {
	return cmp.Or(
		output.CheckText(prefix+".md", "^### "+regexp.QuoteMeta(name)+": "),
		output.CheckText(prefix+".jsonl", `^\{"model":".*","condition":"`))
}

func (r *Report) save(prefix string) error {
	var cells bytes.Buffer
	for _, cell := range r.Cells {
		if err := json.NewEncoder(&cells).Encode(cell); err != nil {
			return err
		}
	}
	r.Files = []string{prefix + ".md", prefix + ".jsonl"}
	err := cmp.Or(
		atomicfile.WriteBytes(prefix+".md", []byte(r.Markdown())),
		atomicfile.WriteBytes(prefix+".jsonl", cells.Bytes()))
	if err != nil {
		return err
	}
	for _, f := range r.Figures {
		for _, format := range f.Formats("png", "svg") {
			file := strings.TrimSuffix(prefix+"-"+f.Name, "-") + "." + format
			if err := output.Check(file); err != nil {
				return err
			}
			if err := f.Save(file); err != nil {
				return err
			}
			r.Files = append(r.Files, file)
		}
	}
	return nil
}
