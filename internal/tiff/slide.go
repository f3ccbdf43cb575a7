package tiff

import (
	"slices"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// isSlide knows the scanners that do not mark their thumbnails, labels and lower levels as such:
// Aperio, Leica, Hamamatsu, PerkinElmer, Philips and Ventana.
func isSlide(first *directory, descriptions []string) bool {
	software := first.text(tagSoftware)
	for _, mark := range []string{"PerkinElmer-QPI", "Philips DP", "ScanOutputManager", "Ventana"} {
		if strings.HasPrefix(software, mark) {
			return true
		}
	}
	return first.has(tagHamamatsu) || slices.ContainsFunc(descriptions, func(text string) bool {
		return strings.HasPrefix(text, "Aperio ") || strings.Contains(text, "</scn>")
	})
}

// readSlide keeps the pages of full size, which are focal planes or, from PerkinElmer, channels.
func (f *File) readSlide(first *directory) {
	var kept []run
	best := [2]float64{}
	for _, r := range f.runs {
		d, err := f.directory(r.directory)
		if err != nil {
			continue
		}
		// A small slide's thumbnail may be as large as it is, but is not tiled.
		area := float64(d.number(tagWidth, 0)) * float64(d.number(tagHeight, 0))
		rank := [2]float64{float64(min(d.number(tagTileWidth, 0), 1)), area}
		if slices.Compare(rank[:], best[:]) > 0 {
			kept, best = nil, rank
		}
		if rank == best {
			r.first = len(kept)
			kept = append(kept, r)
		}
	}
	if kept != nil {
		f.runs = kept
	}
	axis := raster.Axis{Name: 'Z', Len: len(f.runs)}
	if strings.HasPrefix(first.text(tagSoftware), "PerkinElmer") {
		axis.Name = 'C'
	}
	f.position = raster.Axes{axis}.Position
	_, rest, _ := strings.Cut(first.text(tagDescription), "|MPP = ") // Aperio's microns a pixel
	side, _, _ := strings.Cut(rest, "|")
	f.everyPage(raster.NewPixelSize(decimal(side), decimal(side), raster.Micron))
}
