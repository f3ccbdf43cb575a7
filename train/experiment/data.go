package experiment

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"os"
	"path/filepath"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
)

// DataName names an experiment's images, for its cells' conditions: the generator's name
// unless Data is a file or folder. That is known by its name and a digest of the datasets
// that were opened from it. So cells are measured again when a picture or a label changes,
// and not when the folder is moved.
func (l *Lab) DataName(generator string, opened ...data.Dataset) string {
	if l.Data == "" || l.Recipes.Generates(l.Data) {
		return cmp.Or(l.Data, generator)
	}
	path, _ := filepath.Abs(l.Data)
	return fmt.Sprintf("%s (%s)", filepath.Base(path), Digest(opened...))
}

// Digest stands for the classes, labels and pixels of datasets, wherever their files lie. It reads each image once.
func Digest(datasets ...data.Dataset) string {
	all := sha256.New()
	for _, d := range datasets {
		sums := make([][]byte, d.Len())
		parallel.For(d.Len(), func(i int) {
			h := sha256.New()
			digestExample(h, d, i)
			sums[i] = h.Sum(nil)
		})
		fmt.Fprintf(all, "%q %x", d.Classes(), sums)
	}
	return fmt.Sprintf("%x", all.Sum(nil)[:6])
}

// digestExample leaves out what cannot be read, which is the experiment's to report.
func digestExample(h hash.Hash, d data.Dataset, i int) {
	label := d.Label(i)
	fmt.Fprintln(h, label.Class, label.Angle)
	if t := label.Target; t != nil {
		mask, _ := os.ReadFile(t.Mask)
		fmt.Fprintln(h, t.Box, t.Fixation, sha256.Sum256(mask))
	}
	img, err := d.Image(i)
	if err != nil {
		return
	}
	fmt.Fprintln(h, img.Width, img.Height, img.PixelSize)
	row := make([]float32, img.Width)
	for c := range img.Channels {
		for y := range img.Height {
			img.Row(row, c, y, 0)
			_ = binary.Write(h, binary.LittleEndian, row)
		}
	}
}
