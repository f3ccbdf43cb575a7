package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs/survey"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/output"
)

func featuresVerb(c *command) func([]string) error {
	load := c.hmaxFlag()
	c.readerFlags()
	out := c.flags.String("o", "", ".npy `file` to write, a row an image; each row's image is printed")

	return func(operands []string) error {
		if !strings.EqualFold(filepath.Ext(*out), ".npy") {
			return misusef("features needs -o, a file that ends in .npy")
		}
		m, err := load()
		if err != nil {
			return err
		}
		pictures, err := c.allPictures(operands)
		if err != nil {
			return err
		}
		var inputs []string
		for _, p := range pictures {
			inputs = append(inputs, p.File)
		}
		if err := output.Check(*out, inputs...); err != nil {
			return err
		}
		rows := make([][]float32, len(pictures))
		c.readEach(pictures, func(i int, img *data.Image) (err error) {
			rows[i], err = m.Features(img)
			return err
		})
		rows = slices.DeleteFunc(rows, func(row []float32) bool { return row == nil })
		write := func(w io.Writer) error { return npy.Write(w, []int{len(rows), len(rows[0])}, slices.Concat(rows...)) }
		if len(rows) > 0 {
			if err := atomicfile.Write(*out, write); err != nil {
				return err
			}
		}
		return c.printRowNumbers(pictures)
	}
}

// printRowNumbers says which row of the array each picture has.
func (c *command) printRowNumbers(pictures []picture) (err error) {
	row := 0
	for _, p := range pictures {
		if p.err != nil {
			err = cmp.Or(err, c.printFailure(p.Place, p.err))
			continue
		}
		record := struct {
			survey.Place
			Row int `json:"row"`
		}{p.Place, row}
		err = cmp.Or(err, c.print(record, fmt.Sprint(row, "\t", p.Place)))
		row++
	}
	return err
}
