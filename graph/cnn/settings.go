package cnn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
)

// The sides of the images that a network takes: the least, and the most that is chosen unasked.
const smallest, usual = 16, 128

// Settings shape a [Model].
type Settings struct {
	Size int    `json:"size" range:"0 512" help:"side to resize images to, from 16; 0 takes their own, up to 128"`
	Fit  string `json:"fit" oneof:"pad crop stretch" help:"how an oblong image is made square: pad, crop or stretch"`
	Wrap string `json:"wrap" oneof:"none rows columns" help:"axis padded with its opposite edge: none, rows or columns"`
	// BFloat16 is that of [op.Filtering], for every convolution.
	BFloat16 bool `json:"bfloat16" was:"false" help:"multiply in bfloat16 where it is quicker; false for float32"`
}

// Defaults returns the settings for ordinary pictures.
func Defaults() Settings { return Settings{Fit: "pad", Wrap: "none", BFloat16: true} }

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	if 0 < s.Size && s.Size < smallest {
		return fmt.Errorf("setting size: %d is below the least, %d", s.Size, smallest)
	}
	return settings.Check(s)
}

// FewestWeights implements [graph.Sized], for the classifier, which the classes can make huge.
func (s Settings) FewestWeights(model string, classes int) int64 {
	features := 84 // lenet's, the fewest
	if model == "cnn4" {
		features = s.Size / 16 * (s.Size / 16) * 64
	}
	return int64(classes) * int64(features)
}

// Suit chooses the size, if it is 0, from the sides of some of d's images: the longer if they are padded, and
// otherwise the shorter. It takes their median, up to a multiple of 16 so that poolings drop nothing.
func (s *Settings) Suit(d data.Dataset) error {
	if s.Size != 0 || d.Len() == 0 {
		return nil
	}
	side, err := TypicalSide(d, func(img *data.Image) int {
		if s.Fit == "pad" {
			return max(img.Width, img.Height)
		}
		return min(img.Width, img.Height)
	})
	s.Size = min((side+smallest-1)/smallest*smallest, usual)
	return err
}

// TypicalSide is the median of a measure of nine of d's images, of which there must be some.
func TypicalSide(d data.Dataset, measure func(*data.Image) int) (int, error) {
	sample := data.Sample(d, 9)
	sides := make([]int, sample.Len())
	for i := range sides {
		img, err := sample.Image(i)
		if err != nil {
			return 0, err
		}
		sides[i] = measure(img)
	}
	slices.Sort(sides)
	return sides[len(sides)/2], nil
}

// Encode makes the image square and resizes it: [3, Size, Size] bytes.
func (s Settings) Encode(img *data.Image, f *graph.Features) error {
	if !wellFormed(img) {
		return errors.New("the network needs a grey or RGB image of at least one pixel")
	}
	if s.Fit == "pad" {
		img = img.Specimen() // whose angles are true, whatever the shape of its pixels
	}
	img = img.Stretched()
	switch {
	case img.Width == s.Size && img.Height == s.Size:
	case s.Fit == "pad":
		img = letterbox(img, s.Size)
	case s.Fit == "crop":
		img = data.Resize(img, img.Square(), s.Size, s.Size)
	default:
		img = data.Resize(img, img.Bounds(), s.Size, s.Size)
	}
	for c := range 3 {
		f.Bytes = append(f.Bytes, img.Plane(c)...)
	}
	return nil
}

func wellFormed(img *data.Image) bool {
	if img == nil || img.Width < 1 || img.Height < 1 || img.Channels != 1 && img.Channels != 3 {
		return false
	}
	return img.Deep() || len(img.Pix) == img.Width*img.Height*img.Channels
}

// letterbox scales the whole image to fit a square, and centres it there on its mean colour. That fill makes the
// faintest edge, where a mirror or the nearest pixel would draw lines at false angles.
func letterbox(img *data.Image, side int) *data.Image {
	longer := max(img.Width, img.Height)
	scaled := func(length int) int { return max(1, (length*side+longer/2)/longer) }
	width, height := scaled(img.Width), scaled(img.Height)
	img = data.Resize(img, img.Bounds(), width, height)
	if width == height {
		return img
	}
	square := data.NewImage(side, side, img.Channels)
	left, top := (side-width)/2, (side-height)/2
	for c := range img.Channels {
		from, to := img.Plane(c), square.Plane(c)
		sum := 0
		for _, v := range from {
			sum += int(v)
		}
		mean := uint8(sum / len(from))
		for i := range to {
			to[i] = mean
		}
		for y := range height {
			copy(to[(top+y)*side+left:], from[y*width:][:width])
		}
	}
	return square
}
