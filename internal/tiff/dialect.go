package tiff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// A dialect is what the program that wrote a file says of it, beyond TIFF's own tags.
type dialect struct {
	position    func(page int) raster.Position  // nil if there are no axes
	pixelSize   func(page int) raster.PixelSize // nil, or zero, to go by the page's own tags
	sampleNames []string                        // of the channels that share a page
	steps       raster.Steps
	measured    bool // a palette, or zero for white, is only a way to show the values
	channels    bool // a page's samples are channels, whatever colours its tags call them
	sizeless    bool // the resolution tags give no size
	lsm         bool
}

// Position is the place of page i among the file's axes.
func (f *File) Position(i int) raster.Position {
	if f.position == nil {
		return raster.Position{}
	}
	return f.position(i)
}

// Steps gives the distance between slices and the time between frames.
func (f *File) Steps() raster.Steps { return f.steps }

// SampleNames names the channels that share a page, if the file does.
func (f *File) SampleNames() []string { return f.sampleNames }

// readDialect tells from the first directory which program wrote the file, and reads what it says.
func (f *File) readDialect(first *directory, name string) error {
	descriptions := first.texts(tagDescription)
	description := func(holds func(text, mark string) bool, mark string) string {
		if i := slices.IndexFunc(descriptions, func(s string) bool { return holds(s, mark) }); i >= 0 {
			return descriptions[i]
		}
		return ""
	}
	imageJ, ome := description(strings.HasPrefix, "ImageJ="), description(strings.Contains, "OME>")
	switch {
	case first.has(tagLSM):
		return f.readLSM(first)
	case first.has(tagSTKPlanes):
		return f.readSTK(first)
	case imageJ != "" || ome != "":
		// Micro-Manager writes both. OME's goes last, as it places each page singly.
		f.measured = true
		f.readImageJ(first, imageJ)
		f.readOME(first, ome, name)
	case isSlide(first, descriptions):
		f.readSlide(first)
	case description(strings.HasPrefix, "{") != "":
		return f.readShaped()
	}
	return nil
}

// everyPage gives all pages one pixel size.
func (f *File) everyPage(size raster.PixelSize) {
	f.pixelSize = func(int) raster.PixelSize { return size }
}

// named adds the names of channels to positions.
func named(axes raster.Axes, names []string) func(int) raster.Position {
	return func(i int) raster.Position {
		p := axes.Position(i)
		if c := max(p.Channel, 1); c <= len(names) {
			p.ChannelName = names[c-1]
		}
		return p
	}
}

// interpret gives page i, which has been read from d, the meaning that its writer intended.
func (f *File) interpret(page *raster.Raster, d *directory, i int) {
	if f.measured && (page.Model == raster.Indexed || page.Model == raster.Inverted) {
		page.Model = raster.Grey
	}
	if f.channels && page.Samples != 3 {
		page.Model, page.Alpha = raster.Grey, 0
	}
	if value, err := strconv.ParseFloat(strings.TrimSpace(d.text(tagNoData)), 64); err == nil {
		page.NoData = &value
	}
	if f.pixelSize != nil {
		page.PixelSize = f.pixelSize(i)
	}
	readFEI(page, d)
	readZeiss(page, d)
	if !f.sizeless {
		page.PixelSize = cmp.Or(page.PixelSize, d.resolution())
	}
}

// resolution is the pixel size in TIFF's own tags. Programs that know none write 72 or 96 dots an inch.
func (d *directory) resolution() raster.PixelSize {
	x, y := d.ratio(tagXResolution), d.ratio(tagYResolution)
	unit := map[int]string{2: "inch", 3: "cm"}[d.number(tagResolutionUnit, 2)]
	if x == y && (unit == "" || unit == "inch" && (x == 1 || x == 72 || x == 96)) {
		return raster.PixelSize{}
	}
	return raster.NewPixelSize(1/x, 1/y, unit)
}

// setting is the value in a line of text that reads name=value, or "".
func setting(text, name string) string {
	_, rest, _ := strings.Cut(text, "\n"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// whole is the number in a text, or 0.
func whole(text string) int {
	n, _ := strconv.ParseInt(text, 10, 32)
	return int(n)
}

// decimal is the number in a text, or 0.
func decimal(text string) float64 {
	v, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return v
}
