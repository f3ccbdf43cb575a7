package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs/survey"
	"github.com/striate/striate/internal/cell"
)

// answers prints a model's predictions.
type answers struct {
	*command
	spec  graph.Spec
	table *csv.Writer // nil unless -csv
	shown []string    // the classes whose probabilities are wanted in text and CSV
}

func predictVerb(c *command) func([]string) error {
	load, reader, regions := c.weightsFlag(), c.readerFlags(), c.regionFlags()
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
		if err := c.refuseImageFlags(m.Spec().Settings); err != nil {
			return err
		}
		a := answers{command: c, spec: m.Spec()}
		if *every {
			a.shown = a.spec.Classes
		}
		if *asCSV {
			a.table = csv.NewWriter(c.stdout) // which, being buffered already, it writes to directly
		}
		if a.spec.Columns() != nil {
			return a.predictTables(m, operands)
		}
		selection, err := survey.Select(*reader, *regions...)
		if err != nil {
			return err
		}
		defer selection.Close()
		if *asCSV {
			if err := a.writeHeader(); err != nil {
				return err
			}
		}
		predictor := graph.NewPredictor(m)
		return c.eachBatch(operands, func(files []data.File) error {
			return selection.Predict(predictor, files, a.report)
		})
	}
}

func (a answers) report(batch []survey.Answer) error {
	for _, answer := range batch {
		var err error
		switch {
		case a.table != nil:
			err = a.writeRow(answer)
		case answer.Err != nil:
			err = a.printFailure(answer.Place, answer.Err)
		case a.json:
			err = a.print(struct {
				survey.Place
				answerRecord
			}{answer.Place, a.record(answer.Prediction)}, "")
		default:
			err = a.print(nil, a.line(answer.String(), answer.Prediction))
		}
		if err != nil {
			return err
		}
	}
	return a.stdout.Flush()
}

func (a answers) writeHeader() error {
	header := []string{"file", "page", "angle", "label", "confidence", "error"}
	return a.table.Write(slices.Concat(header, a.probabilityHeadings(), []string{"region", "channel", "z", "time"}))
}

func (a answers) probabilityHeadings() (headings []string) {
	for _, class := range a.shown {
		headings = append(headings, "p_"+class)
	}
	return headings
}

func (a answers) writeRow(r survey.Answer) error {
	angle := number(r.Angle).String()
	if r.Err != nil {
		a.fail(r.Err)
		angle = ""
	}
	row := append([]string{cell.Path(r.File), cell.Count(max(r.Page, 1)), angle}, a.cells(r.Prediction, r.Err)...)
	return a.table.Write(append(row, cell.Text(r.Region), cell.Count(r.Channel), cell.Count(r.Z), cell.Count(r.Time)))
}

// cells are the label, the confidence, the error and any probabilities.
func (a answers) cells(p graph.Prediction, failure error) []string {
	if failure != nil {
		return append([]string{"", "", cell.Text(failure.Error())}, make([]string, len(a.shown))...)
	}
	cells := []string{cell.Text(p.Label), rounded(p.Confidence, 4).String(), ""}
	for class := range a.shown {
		cells = append(cells, rounded(float64(p.Probabilities[class]), 6).String())
	}
	return cells
}

type answerRecord struct {
	Angle         *number           `json:"angle,omitempty"`
	Label         *string           `json:"label"`
	Confidence    number            `json:"confidence"`
	Probabilities map[string]number `json:"probabilities"`
}

func (a answers) record(r graph.Prediction) answerRecord {
	record := answerRecord{Confidence: rounded(r.Confidence, 4), Probabilities: map[string]number{}}
	for class, name := range a.spec.Classes {
		record.Probabilities[name] = rounded(float64(r.Probabilities[class]), 6)
	}
	if r.Class >= 0 {
		record.Label = &r.Label
	}
	if data.Oriented(a.spec.Classes) {
		record.Angle = new(number(r.Angle))
	}
	return record
}

func (a answers) line(place string, r graph.Prediction) string {
	answer := cmp.Or(printable(r.Label), "null")
	if data.Oriented(a.spec.Classes) {
		answer = number(r.Angle).OrNull()
	}
	cells := []string{place, answer, fmt.Sprintf("confidence %.2f", r.Confidence)}
	for class, name := range a.shown {
		cells = append(cells, fmt.Sprintf("%s %.2f", printable(name), r.Probabilities[class]))
	}
	return strings.Join(cells, "\t")
}
