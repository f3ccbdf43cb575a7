package avs

import (
	"image"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/retina"
)

// A tile is a part of a frame that goes through the model at once.
type tile struct {
	seen image.Rectangle
	kept image.Rectangle // the part that lies far enough inside to be as it would in the whole frame
}

// tileSide is the most that a tile has, unless the halo needs more. Two span a camera's 2048 pixels, with their halos.
// A run takes about 190 MB.
const tileSide = 1152

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// tilesOf cuts a frame into tiles of one size, each of which sees halo pixels past what it keeps.
func tilesOf(frame image.Rectangle, halo int) (tiles []tile) {
	for _, down := range cut(frame.Dy(), halo) {
		for _, across := range cut(frame.Dx(), halo) {
			tiles = append(tiles, tile{
				seen: image.Rect(across.from, down.from, across.to, down.to).Add(frame.Min),
				kept: image.Rect(across.keepFrom, down.keepFrom, across.keepTo, down.keepTo).Add(frame.Min),
			})
		}
	}
	return tiles
}

// A span is a tile along one axis.
type span struct{ from, to, keepFrom, keepTo int }

// cut covers a length with as few and as short spans as it can. The first and last need a halo on one side only.
func cut(length, halo int) (spans []span) {
	longest := max(tileSide, 4*halo)
	if length <= longest {
		return []span{{0, length, 0, length}}
	}
	count := roundUp(length-2*halo, longest-2*halo) / (longest - 2*halo)
	side := roundUp(length-2*halo, count*retina.Alignment)/count + 2*halo
	for kept := 0; kept < length; kept = spans[len(spans)-1].keepTo {
		from := max(0, min(kept-halo, length-side))
		s := span{from: from, to: from + side, keepFrom: kept, keepTo: from + side - halo}
		if s.to == length {
			s.keepTo = length
		}
		spans = append(spans, s)
	}
	return spans
}

// frameOf centres an image in a rectangle whose sides the retina can halve. A side of odd length cannot be centred,
// so its brighter end gets the wider margin: a mirrored image then gets the mirrored frame.
func frameOf(img *data.Image) image.Rectangle {
	size := image.Pt(roundUp(img.Width, retina.Alignment), roundUp(img.Height, retina.Alignment))
	margin := size.Sub(img.Bounds().Size())
	column := func(x int) image.Rectangle { return image.Rect(x, 0, x+1, img.Height) }
	row := func(y int) image.Rectangle { return image.Rect(0, y, img.Width, y+1) }
	if margin.X%2 == 1 && firstIsBrighter(img, img.Width, column) {
		margin.X++
	}
	if margin.Y%2 == 1 && firstIsBrighter(img, img.Height, row) {
		margin.Y++
	}
	return image.Rectangle{Max: size}.Sub(margin.Div(2))
}

// firstIsBrighter compares the outermost pair of n lines that differ.
func firstIsBrighter(img *data.Image, n int, line func(i int) image.Rectangle) bool {
	for i := range n / 2 {
		if first, last := brightness(img, line(i)), brightness(img, line(n-1-i)); first != last {
			return first > last
		}
	}
	return false
}

// brightness is the sum of the valid pixels in a rectangle.
func brightness(img *data.Image, r image.Rectangle) (sum float64) {
	row := make([]float32, r.Dx())
	for c := range img.Channels {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			img.Row(row, c, y, r.Min.X)
			for _, v := range row {
				if v == v {
					sum += float64(v)
				}
			}
		}
	}
	return sum
}
