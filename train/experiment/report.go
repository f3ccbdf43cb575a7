package experiment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/internal/atomicfile"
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

// Claims appends the section that says whether each of the source's claims held.
// The function that it returns adds one, with the figures that decide it.
func (r *Report) Claims() func(claim string, held bool, evidence string, figures ...float64) {
	t := r.Add("The source's claims.", "claim", "held", "evidence")
	return func(claim string, held bool, evidence string, figures ...float64) {
		args := make([]any, len(figures))
		for i, x := range figures {
			if args[i] = x; math.IsNaN(x) {
				t.Add(claim, NotRun, "")
				return
			}
		}
		t.Add(claim, map[bool]string{true: "yes", false: "no"}[held], fmt.Sprintf(evidence, args...))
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

func (r *Report) save(prefix string) error {
	r.Files = []string{prefix + ".md", prefix + ".jsonl"}
	err := cmp.Or(atomicfile.WriteBytes(r.Files[0], []byte(r.Markdown())), atomicfile.Write(r.Files[1], func(w io.Writer) (err error) {
		for i := 0; err == nil && i < len(r.Cells); i++ {
			err = json.NewEncoder(w).Encode(r.Cells[i])
		}
		return err
	}))
	for _, f := range r.Figures {
		for _, format := range f.Formats("png", "svg") {
			file := strings.TrimSuffix(prefix+"-"+f.Name, "-") + "." + format
			r.Files, err = append(r.Files, file), cmp.Or(err, f.Save(file))
		}
	}
	return err
}
