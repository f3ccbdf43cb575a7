package survey

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/output"
	"github.com/striate/striate/internal/raster"
	"github.com/striate/striate/internal/tiff"
)

// stackPrefix starts the names of the stacks that grow in the work folder. They outlast a run that is killed.
const stackPrefix = "stack"

// A stackFiles makes the files that are of a whole stack: one for each array, and the plot.
//
// Each page writes its array straight into its place in a staged file, and then sets a byte of its own after the
// last page. Once the last is kept, the file gets its header, loses those bytes, and takes its name.
type stackFiles struct {
	staged  string // what the paths of its staged files start with
	layout  tiff.FloatStack
	slots   []int    // each page's place in a TIFF; nil if the pages differ in size, and have their own arrays
	sizes   sync.Map // by suffix
	formats []string // of the plot

	// These gather as the pages are kept.
	stackPart
	earlier []bool // for each page, whether its rows are from before this run
	changed bool
}

// A stackPart is what pages add to their stack's files.
type stackPart struct {
	Name   string // that the files start with
	Arrays []array
	Points []point
}

type array struct {
	Suffix    string
	Size      image.Point
	PixelSize data.PixelSize
}

// newStackFiles returns nil if the input has none.
func (s *Survey) newStackFiles(in *input) *stackFiles {
	pages := in.stack.Len()
	if pages == 1 || !s.wants("npy", "tiff", "series") {
		return nil
	}
	s.stacks[in.id]++ // A file that is named twice must not share them.
	sum := sha256.Sum256(fmt.Append(nil, in.id, in.stamp, s.stacks[in.id]))
	f := &stackFiles{earlier: make([]bool, pages), layout: tiff.FloatStack{Pages: pages, Software: output.Mark}}
	f.staged = filepath.Join(s.folder.dir, workFolder, fmt.Sprintf("%s%x", stackPrefix, sum[:12]))
	f.layout.Steps.Microns, f.layout.Steps.Seconds = in.stack.Steps()
	if f.formats = []string{".png"}; s.wants("svg") {
		f.formats = append(f.formats, ".svg")
	}
	positions, first := make([]data.Position, pages), in.stack.Size(0)
	for i := range positions {
		if size := in.stack.Size(i); size != first && size != (image.Point{}) {
			return f
		}
		positions[i] = in.stack.Position(i)
	}
	f.layout.Axes, f.slots = hyperstack(positions)
	return f
}

// hyperstack gives the lengths of the axes, and each page's place in ImageJ's order.
// Pages that do not fill a grid have no axes, and keep their order.
func hyperstack(positions []data.Position) (axes raster.Position, slots []int) {
	first := positions[0]
	for _, p := range positions {
		axes.Channel = max(axes.Channel, p.Channel-first.Channel+1)
		axes.Z, axes.Time = max(axes.Z, p.Z-first.Z+1), max(axes.Time, p.Time-first.Time+1)
	}
	var plain []int
	for i, p := range positions {
		plain = append(plain, i)
		slots = append(slots, ((p.Time-first.Time)*axes.Z+p.Z-first.Z)*axes.Channel+p.Channel-first.Channel)
	}
	if axes.Channel*axes.Z*axes.Time != len(slots) || !slices.Equal(slices.Sorted(slices.Values(slots)), plain) {
		return raster.Position{}, plain
	}
	return axes, slots
}

func (a array) isTIFF() bool { return strings.HasSuffix(a.Suffix, ".tif") }

func (a array) bytes() int64 { return 4 * int64(a.Size.X) * int64(a.Size.Y) }

func (f *stackFiles) tiff(a array) tiff.FloatStack {
	layout := f.layout
	layout.Width, layout.Height, layout.PixelSize = a.Size.X, a.Size.Y, raster.PixelSize(a.PixelSize)
	return layout
}

func (f *stackFiles) npyHeader(a array) []byte { return npy.Header(f.layout.Pages, a.Size.Y, a.Size.X) }

// offsets gives where a page's array starts, and where the last ends.
func (f *stackFiles) offsets(a array, page int) (at, end int64) {
	start, slot := int64(len(f.npyHeader(a))), page
	if a.isTIFF() {
		start, slot = f.tiff(a).Start(), f.slots[page]
	}
	return start + int64(slot)*a.bytes(), start + int64(f.layout.Pages)*a.bytes()
}

// write puts a page's array into its staged file. Pages may do so at once.
func (f *stackFiles) write(a array, page int, values []float32) error {
	if size, _ := f.sizes.LoadOrStore(a.Suffix, a.Size); size != a.Size {
		return fmt.Errorf("page %d is turned unlike the others, so its arrays do not fit their stack", page+1)
	}
	file, err := os.OpenFile(f.staged+a.Suffix, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	at, end := f.offsets(a, page)
	if err = writeFloats(io.NewOffsetWriter(file, at), values); err == nil {
		_, err = file.WriteAt([]byte{1}, end+int64(page))
	}
	return cmp.Or(err, file.Close())
}

func writeFloats(w io.Writer, values []float32) error {
	for part := range slices.Chunk(values, 1<<16) {
		if err := binary.Write(w, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether a page's array is in its staged file.
func (f *stackFiles) holds(a array, page int) bool {
	file, err := os.Open(f.staged + a.Suffix)
	if err != nil {
		return false
	}
	defer file.Close()
	var set [1]byte
	_, end := f.offsets(a, page)
	_, err = file.ReadAt(set[:], end+int64(page))
	return err == nil && set[0] == 1
}

// add takes in a page that has been kept.
func (f *stackFiles) add(part stackPart) {
	f.Name, f.Points = cmp.Or(f.Name, part.Name), append(f.Points, part.Points...)
	for _, a := range part.Arrays {
		if !slices.ContainsFunc(f.Arrays, func(b array) bool { return a.Suffix == b.Suffix }) {
			f.Arrays = append(f.Arrays, a)
		}
	}
}

// finish makes a staged array whole. A page that was not written is taken from the file at oldPath, if its rows are
// from the run that made that, and is otherwise NaN.
func (f *stackFiles) finish(a array, oldPath string) error {
	file, err := os.OpenFile(f.staged+a.Suffix, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := os.Open(oldPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer old.Close()
	_, end := f.offsets(a, 0)
	info, err := old.Stat()
	fits := err == nil && info.Size() == end
	for page := range f.layout.Pages {
		at, _ := f.offsets(a, page)
		w := io.NewOffsetWriter(file, at)
		switch {
		case f.holds(a, page):
			continue
		case f.earlier[page] && fits:
			_, err = io.Copy(w, io.NewSectionReader(old, at, a.bytes()))
		default:
			err = writeFloats(w, slices.Repeat([]float32{float32(math.NaN())}, a.Size.X*a.Size.Y))
		}
		if err != nil {
			return err
		}
	}
	if a.isTIFF() {
		err = f.tiff(a).WriteHeader(file)
	} else {
		_, err = file.Write(f.npyHeader(a))
	}
	return cmp.Or(err, file.Truncate(end), file.Close())
}

// stackKey stands in the journal for the files of a whole stack.
func (in *input) stackKey() key { return key{Image: in.id} }

// finished returns the change by which a run that was cut short made the same files of a stack, or nil.
func (f *folder) finished(in *input) *change {
	if c := f.done[in.stackKey()]; c != nil && c.Stamp == in.stamp && c.filesExist(f.dir) {
		return c
	}
	return nil
}

// keepStack puts a stack's files in the place of its earlier ones.
func (f *folder) keepStack(in *input) error {
	stack := in.files
	if stack.Name == "" || !stack.changed && f.finished(in) != nil {
		return nil
	}
	var suffixes []string
	for _, a := range stack.Arrays {
		if err := stack.finish(a, filepath.Join(f.dir, stack.Name+a.Suffix)); err != nil {
			return err
		}
		suffixes = append(suffixes, a.Suffix)
	}
	if figure := plotSeries(stack.Name, stack.Points); figure != nil {
		for _, format := range stack.formats {
			if err := figure.Save(stack.staged + seriesSuffix + format); err != nil {
				return err
			}
			suffixes = append(suffixes, seriesSuffix+format)
		}
	}
	c := &change{Key: in.stackKey(), Stamp: in.stamp, Renames: map[string]string{}}
	c.Removes, _ = f.names.own(stack.Name, false)
	staged := map[string]string{}
	for _, suffix := range suffixes {
		staged[suffix] = filepath.Base(stack.staged) + suffix
	}
	f.place(c, stack.Name, staged)
	if err := f.journal.Encode(c); err != nil {
		return err
	}
	return c.moveFiles(f.dir)
}
