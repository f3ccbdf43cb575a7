package survey

import (
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/output"
)

// A Mapper measures pages, from several goroutines at once.
type Mapper interface {
	Layout() Layout
	// Map returns a result for each of the page's areas, and offers the page its files.
	Map(p *Page) ([]Result, error)
}

// A Layout is what a mapper puts into a folder.
type Layout struct {
	Model   graph.Model
	Flags   []string // the mapper's settings, as the command takes them
	Whole   string   // the name of the region that is all of an image; "" if the mapper takes no regions
	Columns []string // of the summary. The first tells this mapper's summary from another's
	Outputs []Output
	Result  Result // any value of the type that Map returns
}

// An Output is a file that a mapper can write for each page.
type Output struct {
	Kind   string // by which it is asked for
	Suffix string // after the page's name: a dash, a word and an extension. A number may follow the word
	Header string // how a text file starts, which tells it from a user's
}

// ArrayOutputs lists the files that [Page.SaveArray] writes.
func ArrayOutputs(names ...string) (outputs []Output) {
	for _, name := range names {
		outputs = append(outputs, Output{Kind: "npy", Suffix: "-" + name + ".npy"})
		outputs = append(outputs, Output{Kind: "tiff", Suffix: "-" + name + ".tif"})
	}
	return outputs
}

// Kinds lists the kinds of output, once each.
func (l Layout) Kinds() (kinds []string) {
	for _, o := range l.Outputs {
		if !slices.Contains(kinds, o.Kind) {
			kinds = append(kinds, o.Kind)
		}
	}
	return kinds
}

// output finds the output that has a suffix, whatever number that holds.
func (l Layout) output(suffix string) (Output, bool) {
	suffix = string(slices.DeleteFunc([]byte(suffix), func(b byte) bool { return '0' <= b && b <= '9' }))
	i := slices.IndexFunc(l.Outputs, func(o Output) bool { return o.Suffix == suffix })
	if i < 0 {
		return Output{}, false
	}
	return l.Outputs[i], true
}

// A Page is one image to map.
type Page struct {
	Place
	Image *data.Image // the stored values, with the pixel size and which pixels are valid
	Areas []Area      // at least one, and all of them fit the image

	survey *Survey
	files  []pageFile
}

type pageFile struct {
	suffix string
	write  func(io.Writer) error
}

// Wants reports whether any of these kinds of output was asked for.
func (p *Page) Wants(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(p.survey.options.Save, kind) })
}

// Save offers a file, which must be one of the layout's. If its kind was asked for, write is
// called after Map has returned.
func (p *Page) Save(suffix string, write func(io.Writer) error) {
	o, known := p.survey.layout.output(suffix)
	if !known {
		panic(fmt.Sprintf("survey: the mapper's layout has no output %q", suffix))
	}
	if p.Wants(o.Kind) {
		p.files = append(p.files, pageFile{suffix, write})
	}
}

// SavePicture offers a PNG.
func (p *Page) SavePicture(suffix string, draw func() image.Image) {
	p.Save(suffix, func(w io.Writer) error { return output.WritePNG(w, draw()) })
}

// SaveArray offers values, [height, width], as NAME.npy and as a NAME.tif that has the given pixel size.
func (p *Page) SaveArray(name string, width, height int, values []float32, size data.PixelSize) {
	p.Save("-"+name+".npy", func(w io.Writer) error { return npy.Write(w, []int{height, width}, values) })
	p.Save("-"+name+".tif", func(w io.Writer) error {
		array := data.FromFloats(width, height, 1, values)
		array.PixelSize = size
		return array.WriteTIFF(w, output.Mark)
	})
}
