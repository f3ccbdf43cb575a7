package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/parallel"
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
		files, err := c.allPictures(operands)
		if err != nil {
			return err
		}
		rows := make([][]float32, len(files))
		parallel.For(len(files), func(i int) {
			img, err := c.read(files[i])
			if err == nil {
				rows[i], err = m.Features(img)
			}
			files[i].err = err
		})
		if rows = slices.DeleteFunc(rows, func(row []float32) bool { return row == nil }); len(rows) > 0 {
			write := func(w io.Writer) error { return npy.Write(w, []int{len(rows), len(rows[0])}, slices.Concat(rows...)) }
			if err := atomicfile.Write(*out, write); err != nil {
				return err
			}
		}
		row := 0
		for _, f := range files {
			if failed := data.Blame(f.File, f.err); failed == nil {
				record := struct {
					page
					Row int `json:"row"`
				}{f.page, row}
				err = cmp.Or(err, c.print(record, fmt.Sprint(row, "\t", f.page)))
				row++
			} else if c.fail(failed); c.json {
				err = cmp.Or(err, c.print(failure{f.page, failed.Error()}, ""))
			}
		}
		return err
	}
}
