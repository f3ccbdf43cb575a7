package imagefile

import (
	"image"
	"image/draw"
	"image/gif"

	"github.com/striate/striate/internal/raster"
)

func decodeGIF(s *source) (*raster.Raster, error) {
	// A 12-bit code stands for at most 4096 pixels.
	m, err := s.decodeWith(gif.DecodeConfig, gif.Decode, 4096*8/12+1)
	if err != nil {
		return nil, err
	}
	screen, err := gif.DecodeConfig(s.from(0))
	if err != nil {
		return nil, err
	}
	return raster.From(onCanvas(m, m.Bounds().Min, screen)), nil
}

// onCanvas places an animation's frame on a transparent canvas, unless it fills it.
func onCanvas(frame image.Image, at image.Point, c image.Config) image.Image {
	b, whole := frame.Bounds(), image.Rect(0, 0, c.Width, c.Height)
	if b.Size() == whole.Size() {
		return frame
	}
	canvas := image.NewNRGBA(whole)
	draw.Draw(canvas, b.Sub(b.Min).Add(at), frame, b.Min, draw.Src)
	return canvas
}
