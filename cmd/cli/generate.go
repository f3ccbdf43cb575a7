package cli

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"image/png"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train/recipes"
)

func generateVerb(c *command) func([]string) error {
	count := c.countFlag("n", 100, 1, 1e7, "`number` of images")
	dir := c.flags.String("o", "", "new or empty `folder` to write to")
	seed := c.flags.Uint64("seed", 1, "for the images and the noise")
	noise := c.rangeFlag("noise", 0, 0, 1, "`share` of the pixels to turn into salt and pepper")

	return func(operands []string) error {
		switch {
		case len(operands) > 1:
			return misusef("generate takes one stimulus, but was given %q", operands)
		case !c.registry.Generates(operands[0]):
			return misuse{settings.Unknown("stimulus", operands[0], c.registry.GeneratorNames())}
		case *dir == "":
			return misusef("generate needs -o, the folder to write to")
		}
		if entries, _ := os.ReadDir(*dir); len(entries) > 0 {
			return fmt.Errorf("%s: the folder is not empty, and nothing is overwritten", *dir)
		}
		source, err := c.registry.Sources(data.Reader{}, *count, *seed).Open(operands[0], recipes.Saving)
		if err != nil {
			return err
		}
		list, err := writeDataset(data.SaltAndPepper(source.Train, *noise, *seed), *dir)
		if err != nil {
			return err
		} else if list == "" {
			return c.print(map[string]any{"count": *count}, fmt.Sprintf("wrote %d images to %s", *count, printable(*dir)))
		}
		return c.print(map[string]any{"count": *count, "list": list}, fmt.Sprintf("wrote %d images, listed in %s", *count, printable(list)))
	}
}

// writeDataset writes one folder a class, and a list of the exact angles or the boxes if it has them.
func writeDataset(d data.Dataset, dir string) (list string, err error) {
	rows := make([][]string, d.Len())
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err = parallel.Try(d.Len(), func(i int) error {
		label := d.Label(i)
		name := path.Join(append([]string{"none"}, d.Classes()...)[label.Class+1], label.Name+".png")
		rows[i] = []string{name, cmp.Or(rounded(label.Angle, 3).String(), "null")}
		if t := label.Target; t != nil {
			rows[i] = append([]string{name, d.Classes()[label.Class]}, strings.Fields(fmt.Sprint(t.Box.Min.X, t.Box.Min.Y, t.Box.Max.X, t.Box.Max.Y))...)
		}
		img, err := d.Image(i)
		file := filepath.Join(dir, name)
		if err = cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o777)); err != nil {
			return err
		}
		// The list comes last, so an image need not be written atomically.
		var encoded bytes.Buffer
		return cmp.Or(encoder.Encode(&encoded, img.Standard()), os.WriteFile(file, encoded.Bytes(), 0o666))
	})
	list, header := filepath.Join(dir, recipes.ListName), []string{"file", "angle_deg"}
	if d.Label(0).Target != nil {
		list, header = filepath.Join(dir, recipes.BoxesName), []string{"file", "label", "x0", "y0", "x1", "y1"}
	} else if !data.Oriented(d.Classes()) {
		return "", err
	}
	if err != nil {
		return "", err
	}
	return list, atomicfile.Write(list, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(append([][]string{header}, rows...)) })
}
