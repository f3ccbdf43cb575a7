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
	load, reader := c.hmaxFlag(), c.readerFlags()
	out := c.flags.String("o", "", ".npy `file` to write, a row an image; each row's image is printed")

	return func(operands []string) error {
		if !strings.EqualFold(filepath.Ext(*out), ".npy") {
			return misusef("features needs -o, a file that ends in .npy")
		}
		m, err := load()
		if err != nil {
			return err
		}
		files, err := c.allFiles(operands)
		if err != nil {
			return err
		}
		rows := make([][]float32, len(files))
		parallel.For(len(files), func(i int) {
			var img *data.Image
			if f := &files[i]; f.Err == nil {
				if img, f.Err = reader.Read(f.Path); f.Err == nil {
					rows[i], f.Err = m.Features(img)
				}
			}
		})
		if rows = slices.DeleteFunc(rows, func(row []float32) bool { return row == nil }); len(rows) > 0 {
			write := func(w io.Writer) error { return npy.Write(w, []int{len(rows), len(rows[0])}, slices.Concat(rows...)) }
			if err := atomicfile.Write(*out, write); err != nil {
				return err
			}
		}
		row := 0
		for _, f := range files {
			if failed := data.Blame(f.Path, f.Err); failed == nil {
				err = cmp.Or(err, c.print(map[string]any{"row": row, "file": f.Path}, fmt.Sprint(row, "\t", printable(f.Path))))
				row++
			} else if c.fail(failed); c.json {
				err = cmp.Or(err, c.print(failure{page{File: f.Path}, failed.Error()}, ""))
			}
		}
		return err
	}
}
