// Package plot draws pictures of data, on gonum/plot: curves, bars, heat maps
// and montages. Each is a [Figure], which is an [image.Image], so that notebooks
// show it inline, and which saves as PNG or SVG.
package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"path/filepath"
	"strings"
	"sync"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/output"
)

// Dots an inch, as an [image.Image] and in a PNG file.
const (
	screenDPI = 96
	printDPI  = 192
)

// A Figure is a drawing with a size. As an [image.Image] it is drawn once, when
// first looked at, so make any changes before that.
type Figure struct {
	Plot          *gonum.Plot   // its axes; nil for a figure that has none
	Width, Height vg.Length     // in points
	Frames        []image.Image // if it is also an animation; all of one size

	paint func(draw.Canvas)
	once  sync.Once
	shown image.Image
}

// New returns empty axes in the house style, to which Plot.Add adds gonum's plotters.
func New(title, xLabel, yLabel string) *Figure {
	p := axes(title, xLabel, yLabel)
	f := Drawing(230, 170, func(c draw.Canvas) { p.Draw(draw.Crop(c, margin, -2*margin, margin, -margin)) })
	f.Plot = p
	return f
}

// Drawing returns a figure that paint draws freehand.
func Drawing(width, height vg.Length, paint func(draw.Canvas)) *Figure {
	return &Figure{Width: width, Height: height, paint: paint}
}

// Save writes the figure, atomically, as the path's extension says: .png or .svg,
// or .gif if it has Frames.
func (f *Figure) Save(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return atomicfile.Write(path, f.WritePNG)
	case ".svg":
		return atomicfile.Write(path, f.WriteSVG)
	case ".gif":
		if len(f.Frames) > 0 {
			return atomicfile.Write(path, f.WriteGIF)
		}
	}
	return fmt.Errorf("%s: a figure's name must end in .png or .svg", path)
}

// WritePNG writes the figure at 192 dots an inch.
func (f *Figure) WritePNG(w io.Writer) (err error) {
	defer caught(&err)
	return output.WritePNG(w, f.raster(printDPI))
}

// WriteSVG writes the figure with its text as text, which an editor can change.
func (f *Figure) WriteSVG(w io.Writer) (err error) {
	defer caught(&err)
	c := vgsvg.New(f.Width, f.Height)
	f.drawOn(c)
	var text bytes.Buffer
	if _, err := c.WriteTo(&text); err != nil {
		return err
	}
	// vgsvg does not stretch images, calls its PNGs JPEGs, names no fallback
	// font, and keeps characters that XML forbids.
	_, err = strings.NewReplacer(
		`<image `, `<image preserveAspectRatio="none" `,
		`"data:image/jpg;`, `"data:image/png;`,
		`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	).WriteString(w, strings.Map(inXML, text.String()))
	return err
}

func inXML(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff {
		return '\ufffd'
	}
	return r
}

// caught turns gonum's panics, such as for a log axis through 0, into errors.
func caught(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("plot: %v", r)
	}
}

func (f *Figure) drawOn(sheet vg.CanvasSizer) {
	c := draw.New(sheet)
	c.SetColor(color.White)
	c.Fill(c.Path())
	f.paint(c)
}

func (f *Figure) raster(dpi int) image.Image {
	c := vgimg.NewWith(vgimg.UseWH(f.Width, f.Height), vgimg.UseDPI(dpi))
	f.drawOn(c)
	return c.Image()
}

func (f *Figure) image() image.Image {
	f.once.Do(func() { f.shown = f.raster(screenDPI) })
	return f.shown
}

// ColorModel implements [image.Image].
func (f *Figure) ColorModel() color.Model { return color.RGBAModel }

// Bounds implements [image.Image], at 96 dots an inch.
func (f *Figure) Bounds() image.Rectangle { return f.image().Bounds() }

// At implements [image.Image].
func (f *Figure) At(x, y int) color.Color { return f.image().At(x, y) }

// String is what a notebook keeps beside the picture.
func (f *Figure) String() string {
	return fmt.Sprintf("figure of %.0f x %.0f points", f.Width, f.Height)
}
