package survey

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
)

// A Region is a part of each image to measure: a rectangle, a mask, or what lies in both.
type Region struct {
	Name string          // by default the mask's name, or the rectangle as WIDTHxHEIGHT+X+Y
	Rect image.Rectangle // in pixels from the top left
	Mask string          // an image that is not zero inside, or a folder with one named like each image
}

func (r Region) name() string {
	if r.Mask != "" {
		return cmp.Or(r.Name, filepath.Base(r.Mask))
	}
	return cmp.Or(r.Name, fmt.Sprintf("%dx%d+%d+%d", r.Rect.Dx(), r.Rect.Dy(), r.Rect.Min.X, r.Rect.Min.Y))
}

func (r Region) flags() (words []string) {
	if r.Mask != "" {
		words = append(words, "-mask", r.Mask)
	}
	if box := r.Rect; !box.Empty() {
		words = append(words, "-rect", fmt.Sprintf("%d,%d,%d,%d", box.Min.X, box.Min.Y, box.Dx(), box.Dy()))
	}
	return words
}

// An Area is a region as it lies on one page.
type Area struct {
	orientation.Region
	Name   string
	Number int   // among the page's areas, from 1; 0 if it is the only one
	Err    error // why it cannot be measured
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
	reader  data.Reader
	regions []Region
	masks   map[int]*masks // by region, for those that have one
}

// Select opens the regions' masks, for images that reader will read. No regions select each image whole.
func Select(reader data.Reader, regions ...Region) (*Selection, error) {
	s := &Selection{reader: reader, regions: regions, masks: map[int]*masks{}}
	for i, r := range regions {
		if r.Mask == "" {
			continue
		}
		var err error
		if s.masks[i], err = openMasks(r.Mask, data.Reader{MaxPixels: reader.MaxPixels}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// count is the number of areas on each page.
func (s *Selection) count() int { return max(len(s.regions), 1) }

// match finds each image's masks, and returns the files without any masks that were found among them.
// It comes before areas, and never runs beside it.
func (s *Selection) match(files []data.File) ([]data.File, error) {
	if len(files) == 0 {
		return nil, nil
	}
	for _, m := range s.masks {
		files = slices.DeleteFunc(slices.Clone(files), func(f data.File) bool { return !f.Named && m.holds(f.Path) })
	}
	if len(files) == 0 {
		return nil, errors.New("every image is one of the masks: keep the masks in a folder of their own")
	}
	for _, m := range s.masks {
		m.match(files)
	}
	return files, nil
}

// areas lays the regions on an image, which is at that place in a file of so many pages.
func (s *Selection) areas(at Place, pages int, img *data.Image) []Area {
	areas := make([]Area, s.count())
	for i, r := range s.regions {
		a := Area{Name: r.name(), Region: orientation.Region{Rect: r.Rect}}
		if len(areas) > 1 {
			a.Number = i + 1
		}
		if s.masks[i] != nil {
			a.Mask, a.Err = s.masks[i].read(at.File, max(at.Page-1, 0), pages)
		}
		a.Err = cmp.Or(a.Err, a.Check(img.Width, img.Height))
		areas[i] = a
	}
	return areas
}

// Close closes the masks' files.
func (s *Selection) Close() {
	for _, m := range s.masks {
		m.close()
	}
}

// stamp changes when one of an image's masks does.
func (s *Selection) stamp(file string) (stamp string) {
	for i := range s.regions {
		if m := s.masks[i]; m != nil {
			stamp += m.stamp(file)
		}
	}
	return stamp
}
