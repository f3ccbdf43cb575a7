package survey

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/cell"
)

// A Place says what was measured: a page of a file, and a region of it.
type Place struct {
	File string `json:"file"`
	Page int    `json:"page,omitempty"` // from 1, and 0 in a file that has only one
	data.Position
	Region string `json:"region,omitempty"`
}

// placeOf is that of page i of an open file, counting from 0.
func placeOf(file string, stack *data.Stack, i int) Place {
	p := Place{File: file, Position: stack.Position(i)}
	if stack.Len() > 1 {
		p.Page = i + 1
	}
	return p
}

// String gives the file and page, as in stack.tif[2], and after a tab any region.
func (p Place) String() string {
	text := cell.Printable(p.File)
	if p.Page > 0 {
		text += fmt.Sprintf("[%d]", p.Page)
	}
	if p.Region != "" {
		text += "\t" + cell.Printable(p.Region)
	}
	return text
}

// A Result is what a mapper found in one area. It marshals as a JSON object, and its type is
// one that encoding/gob takes.
type Result interface {
	Cells() []Cell
	String() string
}

// A Cell is one entry in a row of the summary. A column that is not there yet is added.
type Cell struct{ Column, Text string }

// A Row is the outcome for one region of one page.
type Row struct {
	Place
	Output string // what the names of the page's files start with
	Stack  string // and those of its whole stack, if that has any
	Number int    // that in the names of the region's own files, if it has one
	Result Result // nil if there is an error
	Err    error  // names the file
}

func (r Row) String() string {
	if r.Err != nil {
		return r.Err.Error()
	}
	return r.Place.String() + "\t" + r.Result.String()
}

// MarshalJSON gives one object, with the place, and either the result and the output, or the error.
func (r Row) MarshalJSON() ([]byte, error) {
	names := map[string]string{"output": r.Output}
	if r.Stack != "" {
		names["stack"] = r.Stack
	}
	parts := []any{r.Place, r.Result, names}
	if r.Err != nil {
		parts = []any{r.Place, map[string]string{"error": r.Err.Error()}}
	}
	var objects bytes.Buffer
	e := json.NewEncoder(&objects)
	e.SetEscapeHTML(false)
	for _, part := range parts {
		if err := e.Encode(part); err != nil {
			return nil, err
		}
	}
	// Each object is one line, and no other line break is left unescaped.
	return bytes.ReplaceAll(objects.Bytes(), []byte("}\n{"), []byte(",")), nil
}

// cells gives all that the row itself puts into the summary.
func (r Row) cells() []Cell {
	cells := []Cell{
		{"file", cell.Path(r.File)},
		{"page", cell.Count(max(r.Page, 1))},
		{"region", cell.Text(r.Region)},
		{"output", cell.Path(r.Output)},
		{"channel", cell.Count(r.Channel)},
		{"z", cell.Count(r.Z)},
		{"time", cell.Count(r.Time)},
		{"stack", cell.Path(r.Stack)},
	}
	if r.Number > 0 {
		cells = append(cells, Cell{"number", cell.Count(r.Number)})
	}
	if r.Err != nil {
		return append(cells, Cell{"error", cell.Text(r.Err.Error())})
	}
	return append(cells, r.Result.Cells()...)
}
