package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/cell"
)

// refuseImageFlags returns an error for a flag that has no meaning for a model of tables.
func (c *command) refuseImageFlags(settings any) error {
	if _, tabular := settings.(graph.Tabular); !tabular {
		return nil
	}
	for _, name := range []string{"channel", "pixel-size", "max-megapixels", "mask", "rect", "noise", "rotate"} {
		if c.given(name) {
			return misusef("-%s cannot apply: the model reads a table, not images", name)
		}
	}
	return nil
}

// predictTables answers for each row of each file. It goes on past a file that cannot be read.
func (a answers) predictTables(m graph.Model, paths []string) error {
	if a.table != nil {
		header := []string{"file", "line", "label", "confidence", "error"}
		if err := a.table.Write(append(header, a.probabilityHeadings()...)); err != nil {
			return err
		}
	}
	predictor := graph.NewPredictor(m)
	for _, path := range paths {
		rows, lines, err := data.ReadRows(path, a.spec.Columns())
		if err != nil {
			a.fail(err)
			continue
		}
		predictions, errs := predictor.PredictEach(len(rows), func(i int) (*data.Image, error) { return rows[i], nil })
		for i, p := range predictions {
			if err := a.reportRow(path, lines[i], p, errs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a answers) reportRow(path string, line int, p graph.Prediction, failure error) error {
	name := fmt.Sprint(path, ":", line)
	if failure != nil {
		a.fail(data.Blame(name, failure))
	}
	switch {
	case a.table != nil:
		return a.table.Write(append([]string{cell.Path(path), strconv.Itoa(line)}, a.cells(p, failure)...))
	case failure != nil:
		return nil //nolint:nilerr // It has been reported, and the other rows go on.
	case a.json:
		return a.print(struct {
			File string `json:"file"`
			Line int    `json:"line"`
			answerRecord
		}{path, line, a.record(p)}, "")
	}
	return a.print(nil, a.line(printable(name), p))
}

// generateTable writes a generated table as a new file.
func (c *command) generateTable(d data.Dataset, path string) error {
	if c.given("noise") {
		return misusef("-noise cannot apply to a table")
	} else if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: the file exists, and nothing is overwritten", path)
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), writeTable(d, path)); err != nil {
		return err
	}
	text := fmt.Sprintf("wrote %d rows to %s", d.Len(), printable(path))
	return c.print(map[string]any{"count": d.Len(), "file": path}, text)
}

func writeTable(d data.Dataset, path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		table, row := csv.NewWriter(w), slices.Concat(data.Columns(d), []string{"label"})
		for j, heading := range row {
			row[j] = cell.Text(heading)
		}
		_ = table.Write(row) // Error reports a failure
		numbers := make([]float32, len(row)-1)
		for i := range d.Len() {
			img, err := d.Image(i)
			if err != nil {
				return err
			}
			img.Row(numbers, 0, 0, 0)
			for j, v := range numbers {
				row[j] = strconv.FormatFloat(float64(v), 'g', -1, 32)
			}
			row[len(numbers)] = cell.Text(d.Classes()[d.Label(i).Class])
			_ = table.Write(row)
		}
		table.Flush()
		return table.Error()
	})
}
