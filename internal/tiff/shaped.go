package tiff

import (
	"encoding/json"
	"slices"
	"sort"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// shaped is how tifffile describes an array, on the first of its pages.
type shaped struct {
	Shape     []int32
	Axes      string
	Truncated bool // its other pages have no directories
}

// A series is the pages of one array.
type series struct {
	first, pages int
	axes         raster.Axes
}

// readShaped places the pages of each array that tifffile wrote.
func (f *File) readShaped() error {
	var all []series
	next := 0 // the first page after the last array
	for i := range f.runs {
		r := &f.runs[i]
		if i > 0 {
			r.first = f.runs[i-1].first + f.runs[i-1].pages
		}
		if r.first < next {
			continue
		}
		d, err := f.directory(r.directory)
		if err != nil {
			continue
		}
		array := d.shaped()
		s := array.series(d)
		if array.Truncated {
			if r.pages, err = f.planesUnder(d, s.pages); err != nil {
				return err
			}
		}
		s.first, next = r.first, r.first+s.pages
		all = append(all, s)
		f.channels = f.channels || strings.Contains(array.Axes[min(len(s.axes), len(array.Axes)):], "C")
	}
	f.position = func(i int) raster.Position {
		k := sort.Search(len(all), func(k int) bool { return all[k].first > i }) - 1
		if k < 0 {
			return raster.Position{}
		}
		return all[k].axes.Position(i - all[k].first)
	}
	return nil
}

func (d *directory) shaped() (array shaped) {
	for _, text := range d.texts(tagDescription) {
		if json.Unmarshal([]byte(text), &array) == nil && array.Shape != nil {
			return array
		}
	}
	return shaped{}
}

// series finds the axes that lie outside a page. The last ones of the shape make up the page itself.
func (array shaped) series(d *directory) series {
	left := float64(d.number(tagWidth, 0)) * float64(d.number(tagHeight, 0)) * float64(d.number(tagSamples, 1))
	s := series{pages: 1}
	for i, n := range slices.Backward(array.Shape) {
		if n < 1 || s.pages > 1<<31 {
			return series{pages: 1}
		}
		if left > 1 {
			left /= float64(n)
			continue
		}
		axis := raster.Axis{Len: int(n)}
		if len(array.Axes) == len(array.Shape) {
			axis.Name = rune(array.Axes[i])
		}
		s.axes, s.pages = append(s.axes, axis), s.pages*axis.Len
	}
	if left != 1 { // The description is another picture's.
		return series{pages: 1}
	}
	return s
}
