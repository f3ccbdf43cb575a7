package retina

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

// SmoothMargin is how far from the border [Scanner.Smoothed] can centre a window.
func SmoothMargin(img *data.Image) int {
	if min(img.Width, img.Height) < 7 {
		return 1
	}
	return 3
}

// Smoothed returns the windows centred on rows from top up to bottom, from
// column [SmoothMargin] on, of the image smoothed by (1, 2, 1)/4. They hold until
// the next call. An image under 7 pixels across has no room for smoothing.
//
// Smoothing keeps the staircase of a hard edge from voting for the axes. The
// longer step to a diagonal neighbour smooths of itself, so the other four are
// compared in a copy that is smoothed a little more. Otherwise fine textures
// would lean toward 0 and 90 degrees.
func (s *Scanner) Smoothed(img *data.Image, top, bottom int, stretch Stretch) kernel.Windows {
	width, rows := img.Width, bottom-top
	if SmoothMargin(img) == 1 {
		small := imageIn(&s.smooth, width, img.Height, img.Channels)
		for i, v := range img.Pix {
			small.Pix[i] = uint8((int(v) - stretch.Black) * stretch.Gain)
		}
		return kernel.Windows{
			Pix: small.Pix[(top-1)*width:], N: rows*width - 2,
			Width: width, Plane: width * img.Height, Channels: img.Channels,
		}
	}
	plane := (rows + 4) * width
	pix := grow(&s.smooth, 2*img.Channels*plane)
	for c := range img.Channels {
		once, twice := pix[(img.Channels+c)*plane:], pix[c*plane:]
		run := kernel.Windows{Pix: img.Plane(c)[(top-3)*width:], N: plane - 2, Width: width, Channels: 1}
		kernel.Smooth(once, run, 4, stretch.Black, stretch.Gain)
		run.Pix, run.N = once, plane-2*width-4
		kernel.Smooth(twice, run, 1, 0, 1)
	}
	return kernel.Windows{
		Pix: pix, N: rows*width - 6,
		Width: width, Plane: plane, Channels: img.Channels, Diagonal: img.Channels*plane + width + 1,
	}
}
