package tiff

import (
	"cmp"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// readFEI reads the settings of an FEI or Thermo Fisher microscope. The rows below its scan are the data bar.
func readFEI(page *raster.Raster, d *directory) {
	text := cmp.Or(d.text(tagFEIHelios), d.text(tagFEISFEG))
	width, height := whole(setting(text, "ResolutionX")), whole(setting(text, "ResolutionY"))
	if text == "" || width != 0 && width != page.Width { // A resized copy's settings no longer hold.
		return
	}
	x, y := decimal(setting(text, "PixelWidth")), decimal(setting(text, "PixelHeight"))
	page.PixelSize = cmp.Or(page.PixelSize, raster.NewPixelSize(x, y, "m"))
	if height <= 0 {
		height = page.Height - whole(setting(text, "DatabarHeight"))
	}
	if 0 < height && height < page.Height {
		page.Footer = page.Height - height
	}
}

// readZeiss reads the settings of Zeiss's SmartSEM. Their fourth line is
// the metres to a pixel that the picture would have if it were 1024 wide.
func readZeiss(page *raster.Raster, d *directory) {
	lines := strings.SplitN(d.text(tagZeissSEM), "\n", 5)
	if len(lines) < 5 {
		return
	}
	side := decimal(lines[3]) * 1024 / float64(page.Width)
	page.PixelSize = cmp.Or(page.PixelSize, raster.NewPixelSize(side, side, "m"))
	page.Footer = zeissBar(page)
}

// zeissBar is the height of the data bar, which SmartSEM paints over the scan and does not describe.
// It starts in the lowest quarter, with a ruled line of one colour above a row of another.
func zeissBar(page *raster.Raster) int {
	size := page.Samples * page.Size()
	// ruled returns the colour of a row, or "" unless nine tenths of it are that of its middle.
	ruled := func(y int) string {
		row := page.Pix[y*page.Stride:]
		colour, n := string(row[page.Width/2*size:][:size]), 0
		for x := range page.Width {
			if string(row[x*size:][:size]) == colour {
				n++
			}
		}
		if 10*n < 9*page.Width {
			return ""
		}
		return colour
	}
	top, line := 0, ""
	for y := page.Height * 3 / 4; y < page.Height; y++ {
		switch colour := ruled(y); {
		case colour == line:
		case colour != "" && line != "":
			return page.Height - top
		default:
			top, line = y, colour
		}
	}
	return 0
}
