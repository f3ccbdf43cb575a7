package survey

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/region"
)

// A Region is a part of each image to measure: a rectangle, a mask, or what lies in both. With Shapes, Grid or
// Boundary instead, it is many parts. In place of any file, a folder may hold one named like each image.
type Region struct {
	Name string          // by default the mask's name, or the rectangle as WIDTHxHEIGHT+X+Y
	Rect image.Rectangle // in pixels from the top left
	Mask string          // an image that is not zero inside

	Shapes string // a label image, or outlines as [region.Read] takes them
	Grid   int    // the side of square tiles, in pixels
	// Boundary is a mask or outlines. The parts are bands of distance from it, and every
	// area also gets its angle to it. There can be only one.
	Boundary string
	Band     Length // the width of the bands; zero for [DefaultBand]
}

// DefaultBand is the width in pixels of a boundary's bands.
const DefaultBand = 50

// A Length is in pixels, or in microns.
type Length struct {
	Value   float64
	Microns bool
}

func (l Length) String() string {
	if l.Microns {
		return fmt.Sprint(l.Value, "um")
	}
	return fmt.Sprint(l.Value)
}

func (r Region) file() string { return cmp.Or(r.Mask, r.Shapes, r.Boundary) }

// many reports whether the region stands for a number of areas that depends on the image.
func (r Region) many() bool { return r.Shapes != "" || r.Grid != 0 || r.Boundary != "" }

func (r Region) name() string {
	switch {
	case r.file() != "":
		return cmp.Or(r.Name, filepath.Base(r.file()))
	case r.Grid != 0:
		return cmp.Or(r.Name, fmt.Sprint("grid", r.Grid))
	case r.Rect == image.Rectangle{}:
		return r.Name
	}
	return cmp.Or(r.Name, fmt.Sprintf("%dx%d+%d+%d", r.Rect.Dx(), r.Rect.Dy(), r.Rect.Min.X, r.Rect.Min.Y))
}

func (r Region) flags() (words []string) {
	add := func(given bool, flag string, value any) {
		if given {
			words = append(words, flag, fmt.Sprint(value))
		}
	}
	box := r.Rect
	add(r.Mask != "", "-mask", r.Mask)
	add(!box.Empty(), "-rect", fmt.Sprintf("%d,%d,%d,%d", box.Min.X, box.Min.Y, box.Dx(), box.Dy()))
	add(r.Shapes != "", "-regions", r.Shapes)
	add(r.Grid != 0, "-grid", r.Grid)
	add(r.Boundary != "", "-boundary", r.Boundary)
	add(r.Band.Value != 0, "-band", r.Band)
	return words
}

// An Area is a region as it lies on one page.
type Area struct {
	orientation.Region
	Name   string
	Number int   // a rectangle's or mask's place among the page's rows, from 1; 0 if it is the only area, or is neither
	Err    error // why it cannot be measured

	Shape *region.Shape // if it is one of the Shapes, or a tile
	Band  *region.Band  // if it is a band of the Boundary
	tile  bool
}

// cut returns the part of an image that lies in the area, for a model that gives one answer an image.
func (a Area) cut(img *data.Image) *data.Image {
	if a.Mask != nil {
		img = img.Masked(a.Mask)
	}
	if !a.Rect.Empty() {
		img = img.Crop(a.Rect)
	}
	return img
}

// A Selection finds the areas that some regions cover in each image of a batch.
type Selection struct {
	reader   data.Reader
	regions  []Region
	overlays map[int]*overlays // by region, for those that have a file
	// The numbers of the regions that are one area, and of those that are shapes or tiles.
	singles, sets int
}

// Select opens the regions' files, for images that reader will read. No regions select each image whole,
// and so does a boundary alone, beside its bands.
func Select(reader data.Reader, regions ...Region) (*Selection, error) {
	s := &Selection{reader: reader, regions: regions, overlays: map[int]*overlays{}}
	if !slices.ContainsFunc(regions, func(r Region) bool { return r.Boundary == "" }) {
		s.regions = append([]Region{{}}, regions...)
	}
	for i, r := range s.regions {
		alone := []Region{{Shapes: r.Shapes}, {Grid: r.Grid}, {Boundary: r.Boundary, Band: r.Band}}
		if r.Name = ""; r.many() && !slices.Contains(alone, r) {
			return nil, errors.New("shapes, a grid and a boundary must each be a region by itself")
		}
		if !r.many() {
			s.singles++
		} else if r.Boundary == "" {
			s.sets++
		}
		if r.file() == "" {
			continue
		}
		var err error
		if s.overlays[i], err = openOverlays(r, data.Reader{MaxPixels: reader.MaxPixels}); err != nil {
			return nil, err
		}
	}
	if len(s.regions) > s.singles+s.sets+1 {
		return nil, errors.New("there can be only one boundary: put all its outlines in one file")
	}
	return s, nil
}

// match finds each image's masks, and returns the files without any masks that were found among them.
// It comes before areas, and never runs beside it.
func (s *Selection) match(files []data.File) ([]data.File, error) {
	if len(files) == 0 {
		return nil, nil
	}
	for _, o := range s.overlays {
		files = slices.DeleteFunc(slices.Clone(files), o.holds)
	}
	if len(files) == 0 {
		return nil, errors.New("every image is one of the masks: keep the masks in a folder of their own")
	}
	for _, o := range s.overlays {
		o.match(files)
	}
	return files, nil
}

// lay finds the areas and the boundary of a page, in a file of so many.
func (s *Selection) lay(page *loadedPage, pages int) {
	for i, r := range s.regions {
		var on overlay
		a := Area{Name: r.name(), Region: orientation.Region{Rect: r.Rect}}
		if s.overlays[i] != nil {
			on, a.Err = s.overlays[i].read(page.place, pages, page.img.Bounds().Size())
		}
		var many []Area
		switch {
		case !r.many():
			if s.singles+s.sets > 1 {
				a.Number = len(page.areas) + 1
			}
			a.Mask = on.mask
			a.Err = cmp.Or(a.Err, a.Check(page.img.Width, page.img.Height))
		case a.Err != nil:
		case r.Boundary != "":
			many, a.Err = page.bands(on.shapes, r.Band)
		default:
			many, a.Err = s.fill(r, on.shapes, page.img.Bounds())
		}
		if many == nil {
			many = []Area{a}
		}
		page.areas = append(page.areas, many...)
	}
}

func (s *Selection) fill(r Region, shapes []region.Shape, bounds image.Rectangle) (areas []Area, err error) {
	if r.Grid != 0 {
		if shapes, err = region.Grid(bounds, r.Grid); err != nil {
			return nil, err
		}
	}
	for i, shape := range shapes {
		a := Area{Name: shape.Name, Shape: &shapes[i], tile: r.Grid != 0}
		if s.sets > 1 {
			a.Name = r.name() + ":" + a.Name
		}
		if a.Pixels, err = shape.Fill(bounds); err != nil {
			a.Err = fmt.Errorf("region %q: %w", a.Name, err)
		}
		areas = append(areas, a)
	}
	return areas, nil
}

// bands gives the page its boundary, and returns the bands round that.
func (p *loadedPage) bands(shapes []region.Shape, band Length) (areas []Area, err error) {
	if p.boundary, err = region.NewBoundary(shapes, p.img.Bounds(), p.img.PixelSize); err != nil {
		return nil, fmt.Errorf("the boundary: %w", err)
	}
	pixel, _, unit := region.Scale(p.img.PixelSize)
	step, named := cmp.Or(band.Value, DefaultBand), "px"
	width := step * pixel
	if band.Microns {
		if width, named = step, "µm"; unit != named {
			return nil, errors.New("bands in microns need the size of a pixel, which the file lacks: give -pixel-size")
		}
	}
	bands, err := p.boundary.Bands(width)
	for i, b := range bands {
		side, n := "", math.Round(b.From/width)
		if n < 0 {
			side, n = " inside", -n-1
		}
		name := fmt.Sprintf("%.6g to %.6g %s%s", n*step, (n+1)*step, named, side)
		areas = append(areas, Area{Name: name, Region: orientation.Region{Pixels: b.Pixels}, Band: &bands[i]})
	}
	return areas, err
}

// Close closes the regions' files.
func (s *Selection) Close() {
	for _, o := range s.overlays {
		o.close()
	}
}

// stamp changes when one of an image's masks does.
func (s *Selection) stamp(file string) (stamp string) {
	for i := range s.regions {
		if o := s.overlays[i]; o != nil {
			stamp += o.stamp(file)
		}
	}
	return stamp
}
