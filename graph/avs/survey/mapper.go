package survey

import (
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/region"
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
	Default []string // the kinds of output that the command writes unless it is told; nil for all
	Result  Result   // any value of the type that Map returns
}

// An Output is a file that a mapper can write for each page.
type Output struct {
	Kind   string // by which it is asked for. A suffix may be listed under several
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

// SeriesOutputs lists the files that [Page.Follow] writes.
func SeriesOutputs() []Output {
	return []Output{{Kind: "series", Suffix: seriesSuffix + ".png"}, {Kind: "svg", Suffix: seriesSuffix + ".svg"}}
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

// outputs finds the outputs that have a suffix, whatever number that holds.
func (l Layout) outputs(suffix string) (found []Output) {
	suffix = string(slices.DeleteFunc([]byte(suffix), func(b byte) bool { return '0' <= b && b <= '9' }))
	for _, o := range l.Outputs {
		if o.Suffix == suffix {
			found = append(found, o)
		}
	}
	return found
}

// A Page is one image to map.
type Page struct {
	Place
	Image    *data.Image      // the stored values, with the pixel size and which pixels are valid
	Areas    []Area           // at least one, and all of them fit the image
	Boundary *region.Boundary // nil if there is none

	survey *Survey
	task   *task
	files  []pageFile
	frames []func() error // each writes an array into its stack
}

type pageFile struct {
	suffix string
	write  func(io.Writer) error
}

// Wants reports whether any of these kinds of output was asked for.
func (p *Page) Wants(kinds ...string) bool { return p.survey.wants(kinds...) }

// Save offers a file, which must be one of the layout's. If its kind was asked for, write is
// called after Map has returned.
func (p *Page) Save(suffix string, write func(io.Writer) error) {
	outputs := p.survey.layout.outputs(suffix)
	if outputs == nil {
		panic(fmt.Sprintf("survey: the mapper's layout has no output %q", suffix))
	}
	if slices.ContainsFunc(outputs, func(o Output) bool { return p.Wants(o.Kind) }) {
		p.files = append(p.files, pageFile{suffix, write})
	}
}

// SavePicture offers a PNG.
func (p *Page) SavePicture(suffix string, draw func() image.Image) {
	p.Save(suffix, func(w io.Writer) error { return output.WritePNG(w, draw()) })
}

// SavePlot offers a figure as a PNG and as an SVG, whose extensions follow the suffix.
func (p *Page) SavePlot(suffix string, draw func() *plot.Figure) {
	p.Save(suffix+".png", func(w io.Writer) error { return draw().WritePNG(w) })
	p.Save(suffix+".svg", func(w io.Writer) error { return draw().WriteSVG(w) })
}

// Follow offers an area's angle and order parameter, for the plot through a stack: see [SeriesOutputs].
func (p *Page) Follow(area string, angle, order float64) {
	if p.task.files != nil && p.Wants("series") {
		at := Place{Page: p.Page, Position: p.Position, Region: area}
		p.task.part.Points = append(p.task.part.Points, point{at, angle, order})
	}
}

// SaveArray offers values, [height, width], as NAME.npy and as a NAME.tif that has the given pixel size.
// The pages of a stack share one file of each kind, if they are of one size.
func (p *Page) SaveArray(name string, width, height int, values []float32, size data.PixelSize) {
	if t := p.task; t.files != nil && t.files.slots != nil {
		for _, o := range ArrayOutputs(name) {
			if a := (array{o.Suffix, image.Pt(width, height), size}); p.Wants(o.Kind) {
				t.part.Arrays = append(t.part.Arrays, a)
				p.frames = append(p.frames, func() error { return t.files.write(a, t.index, values) })
			}
		}
		return
	}
	p.Save("-"+name+".npy", func(w io.Writer) error { return npy.Write(w, []int{height, width}, values) })
	p.Save("-"+name+".tif", func(w io.Writer) error {
		array := data.FromFloats(width, height, 1, values)
		array.PixelSize = size
		return array.WriteTIFF(w, output.Mark)
	})
}
