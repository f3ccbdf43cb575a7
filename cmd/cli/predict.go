package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/cell"
)

// A page is one image of a file. Its number counts from 1, and is 0 in a file that has only one.
type page struct {
	File   string `json:"file"`
	Number int    `json:"page,omitempty"`
}

func (p page) String() string {
	if p.Number == 0 {
		return printable(p.File)
	}
	return fmt.Sprintf("%s[%d]", printable(p.File), p.Number)
}

func (p page) cells() []string { return []string{cell.Path(p.File), strconv.Itoa(max(p.Number, 1))} }

// A failure is the JSON record of an image that gave no result.
type failure struct {
	page
	Error string `json:"error"`
}

type predictions struct {
	*command
	predictor *graph.Predictor
	spec      graph.Spec
	table     *csv.Writer // nil unless -csv
	every     bool        // give each class's probability
}

func predictVerb(c *command) func([]string) error {
	load := c.weightsFlag()
	c.readerFlags()
	asCSV := c.flags.Bool("csv", false, "print results as CSV")
	every := c.flags.Bool("probabilities", false, "also give each class's probability, as -json does")

	return func(operands []string) error {
		if *asCSV && c.json {
			return misusef("choose one of -csv and -json")
		}
		m, err := loadAnswering(load)
		if err != nil {
			return err
		}
		p := predictions{command: c, predictor: graph.NewPredictor(m), spec: m.Spec(), every: *every}
		if *asCSV {
			p.table = csv.NewWriter(c.stdout) // which, being buffered already, it writes to directly
			_ = p.table.Write(p.extend([]string{"file", "page", "angle", "label", "confidence", "error"}, func(class int) string { return "p_" + p.spec.Classes[class] }))
		}
		return c.eachBatch(operands, p.files)
	}
}

// extend appends a cell for each class, if their probabilities are wanted.
func (p predictions) extend(cells []string, cell func(class int) string) []string {
	for class := 0; p.every && class < len(p.spec.Classes); class++ {
		cells = append(cells, cell(class))
	}
	return cells
}

// files answers for the first pages together, and goes back for the rest of each stack.
func (p predictions) files(files []data.File) error {
	pages := make([]int, len(files))
	answers, errs := p.predictor.PredictEach(len(files), func(i int) (*data.Image, error) {
		if files[i].Err != nil {
			return nil, files[i].Err
		}
		stack, err := p.reader.Open(files[i].Path)
		if err != nil {
			return nil, err
		}
		defer stack.Close()
		pages[i] = stack.Len()
		return stack.Page(0)
	})
	for i, f := range files {
		var err error
		if pages[i] > 1 {
			err = cmp.Or(p.report(page{f.Path, 1}, answers[i], errs[i]), p.laterPages(f.Path))
		} else {
			err = p.report(page{f.Path, 0}, answers[i], errs[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p predictions) laterPages(path string) error {
	stack, err := p.reader.Open(path)
	if err != nil {
		return p.report(page{path, 2}, graph.Prediction{}, err)
	}
	defer stack.Close()
	answers, errs := p.predictor.PredictEach(stack.Len()-1, func(i int) (*data.Image, error) { return stack.Page(i + 1) })
	for i := 0; err == nil && i < len(answers); i++ {
		err = p.report(page{path, i + 2}, answers[i], errs[i])
	}
	return err
}

func (p predictions) report(at page, a graph.Prediction, err error) error {
	if err = data.Blame(at.File, err); err != nil {
		p.fail(err)
		if p.table != nil {
			return p.table.Write(p.extend(append(at.cells(), "", "", "", cell.Text(err.Error())), func(int) string { return "" }))
		} else if p.json {
			return p.print(failure{at, err.Error()}, "")
		}
		return nil
	}
	angle, confidence := number(a.Angle), rounded(a.Confidence, 4)
	if p.table != nil {
		cells := append(at.cells(), angle.String(), cell.Text(a.Label), confidence.String(), "")
		return p.table.Write(p.extend(cells, func(class int) string { return rounded(float64(a.Probabilities[class]), 6).String() }))
	}
	record := struct {
		page
		Angle         *number           `json:"angle,omitempty"`
		Label         *string           `json:"label"`
		Confidence    number            `json:"confidence"`
		Probabilities map[string]number `json:"probabilities"`
	}{page: at, Confidence: confidence, Probabilities: map[string]number{}}
	for class, name := range p.spec.Classes {
		record.Probabilities[name] = rounded(float64(a.Probabilities[class]), 6)
	}
	answer := "null"
	if a.Class >= 0 {
		record.Label, answer = &a.Label, printable(a.Label)
	}
	if data.Oriented(p.spec.Classes) {
		record.Angle, answer = &angle, cmp.Or(angle.String(), "null")
	}
	cells := p.extend([]string{at.String(), answer, fmt.Sprintf("confidence %.2f", a.Confidence)}, func(class int) string {
		return fmt.Sprintf("%s %.2f", printable(p.spec.Classes[class]), a.Probabilities[class])
	})
	return p.print(record, strings.Join(cells, "\t"))
}
