package cli

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/output"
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
		source, err := c.registry.Sources(data.Reader{}, *count, *seed).Open(operands[0], recipes.Saving)
		if err != nil {
			return err
		}
		if data.Columns(source.Train) != nil {
			return c.generateTable(source.Train, filepath.Join(*dir, operands[0]+".csv"))
		}
		list, err := writeDataset(data.SaltAndPepper(source.Train, *noise, *seed), *dir)
		if err != nil {
			return err
		}
		if list == "" {
			text := fmt.Sprintf("wrote %d images to %s", *count, printable(*dir))
			return c.print(map[string]any{"count": *count}, text)
		}
		text := fmt.Sprintf("wrote %d images, listed in %s", *count, printable(list))
		return c.print(map[string]any{"count": *count, "list": list}, text)
	}
}

// writeDataset writes one folder a class, and returns the path of their list, if they have one.
// All stays hidden until it is whole, and what a killed run left is cleared.
func writeDataset(d data.Dataset, dir string) (list string, err error) {
	entries, _ := os.ReadDir(dir)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != output.Generating }) {
		return "", fmt.Errorf("%s: the folder is not empty, and nothing is overwritten", dir)
	}
	hidden := filepath.Join(dir, output.Generating)
	if err := os.MkdirAll(hidden, 0o777); err != nil {
		return "", err
	}
	unlock, err := atomicfile.Lock(hidden)
	if err != nil {
		return "", err
	}
	draft := filepath.Join(hidden, "images")
	err = os.RemoveAll(draft)
	var files []string
	if err == nil {
		files, err = writeImages(d, draft)
	}
	if err == nil {
		list, err = writeList(d, files, draft)
	}
	entries, _ = os.ReadDir(draft)
	for i := 0; err == nil && i < len(entries); i++ {
		err = atomicfile.Rename(filepath.Join(draft, entries[i].Name()), filepath.Join(dir, entries[i].Name()))
	}
	unlock()
	if err != nil {
		return "", err
	}
	if list != "" {
		list = filepath.Join(dir, list)
	}
	return list, os.RemoveAll(hidden)
}

// imageName is the path of a dataset's image within its folder, without the extension.
func imageName(d data.Dataset, label data.Label) string {
	switch {
	case len(d.Classes()) == 0:
		return label.Name
	case label.Class < 0:
		return path.Join("none", label.Name)
	}
	return path.Join(d.Classes()[label.Class], label.Name)
}

// writeImages writes each image as a PNG, or a TIFF if it is deep and grey, beside any tracing.
// It returns their paths within the folder.
func writeImages(d data.Dataset, dir string) ([]string, error) {
	files := make([]string, d.Len())
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return files, parallel.Try(d.Len(), func(i int) error {
		img, err := d.Image(i)
		label := d.Label(i)
		name := filepath.Join(dir, imageName(d, label))
		if err = cmp.Or(err, os.MkdirAll(filepath.Dir(name), 0o777)); err != nil {
			return err
		}
		var picture, tracing bytes.Buffer
		if img.Deep() && img.Channels == 1 {
			files[i], err = imageName(d, label)+".tif", img.WriteTIFF(&picture, "")
		} else {
			files[i], err = imageName(d, label)+".png", encoder.Encode(&picture, img.Standard())
		}
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, files[i]), picture.Bytes(), 0o666))
		if err != nil || label.Tracing == nil {
			return err
		}
		points, err := label.Tracing.Trace()
		return cmp.Or(err, data.WriteTracing(&tracing, points), os.WriteFile(name+".csv", tracing.Bytes(), 0o666))
	})
}

// writeList writes the exact angles or the boxes, if the dataset has them, and returns the list's name.
func writeList(d data.Dataset, files []string, dir string) (name string, err error) {
	name, header := recipes.ListName, []string{"file", "angle_deg"}
	if d.Label(0).Target != nil {
		name, header = recipes.BoxesName, []string{"file", "label", "x0", "y0", "x1", "y1"}
	} else if len(d.Classes()) == 0 || !data.Oriented(d.Classes()) {
		return "", nil
	}
	rows := [][]string{header}
	for i := range d.Len() {
		label := d.Label(i)
		row := []string{files[i]}
		if label.Target == nil {
			row = append(row, cmp.Or(rounded(label.Angle, 3).String(), "null"))
		} else {
			box := label.Target.Box
			row = append(row, d.Classes()[label.Class])
			row = append(row, strings.Fields(fmt.Sprint(box.Min.X, box.Min.Y, box.Max.X, box.Max.Y))...)
		}
		rows = append(rows, row)
	}
	write := func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) }
	return name, atomicfile.Write(filepath.Join(dir, name), write)
}
