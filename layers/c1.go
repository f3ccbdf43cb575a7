package layers

import (
	"math"
	"slices"

	"github.com/striate/striate/internal/kernel"
)

// A Band is the complex cells of one scale.
type Band struct {
	Width, Height int
	Cells         []float32 // [Height, Width, GaborAngles]
}

// BandStride is the pixels between the cells of band b. A cell pools over twice as many.
func BandStride(b int) int { return 4 + b }

// C1 is the complex cells of HMAX: eight bands, each the maximum of two sizes of
// simple cell over windows of 8, 10, ... 22 pixels that overlap by half. A band
// whose window is larger than the image is empty.
func C1(simple *S1, pix []float32, width int) []Band {
	bands, row := make([]Band, GaborSizes/2), GaborAngles*width
	for b := range bands {
		if w, h := width/BandStride(b)-1, len(pix)/width/BandStride(b)-1; w > 0 && h > 0 {
			bands[b] = Band{w, h, make([]float32, w*h*GaborAngles)}
		}
	}
	strips := make([]float32, len(bands)*row) // the maximum so far, down a stride of rows
	simple.Scan(pix, width, func(y int, responses []float32) {
		for b, band := range bands {
			strip := strips[b*row:][:row]
			kernel.Maximum(strip, strip, responses[2*b*row:][:row])
			kernel.Maximum(strip, strip, responses[(2*b+1)*row:][:row])
			if stride := BandStride(b); (y+1)%stride == 0 {
				band.pool(strip, y/stride, stride)
				clear(strip)
			}
		}
	})
	return bands
}

// pool adds a strip, [GaborAngles, pixels], to the two rows of cells that see it.
func (b Band) pool(strip []float32, index, stride int) {
	for i := range b.Width * GaborAngles {
		top := slices.Max(strip[i%GaborAngles*(len(strip)/GaborAngles)+i/GaborAngles*stride:][:2*stride])
		for y := max(index-1, 0); y <= min(index, b.Height-1); y++ {
			cell := &b.Cells[y*b.Width*GaborAngles+i]
			*cell = max(*cell, top)
		}
	}
}

// Normalise divides the cells of each place by sqrt(half² + the sum of their
// squares), so that they say which way an edge runs more than how strong it is.
func (b Band) Normalise(half float32) {
	for place := range slices.Chunk(b.Cells, GaborAngles) {
		total := half * half
		for _, v := range place {
			total += v * v
		}
		for a := range place {
			place[a] /= float32(math.Sqrt(float64(total)))
		}
	}
}

// Padded returns the band with so many silent cells on every side, so that a prototype can overhang the picture.
func (b Band) Padded(margin int) Band {
	out := Band{Width: b.Width + 2*margin, Height: b.Height + 2*margin}
	out.Cells = make([]float32, out.Width*out.Height*GaborAngles)
	row := b.Width * GaborAngles
	for y := range b.Height {
		copy(out.Cells[((y+margin)*out.Width+margin)*GaborAngles:], b.Cells[y*row:][:row])
	}
	return out
}

// AppendBands appends each band's width, height and cells to row, as [S2.Apply] takes them.
func AppendBands(row []float32, bands []Band) []float32 {
	for _, b := range bands {
		row = append(append(row, float32(b.Width), float32(b.Height)), b.Cells...)
	}
	return row
}

// bandsIn undoes AppendBands. Zeros may follow the last band.
func bandsIn(row []float32) (bands []Band) {
	for len(row) > 0 && row[0] > 0 {
		w, h := int(row[0]), int(row[1])
		bands, row = append(bands, Band{w, h, row[2:][:w*h*GaborAngles]}), row[2+w*h*GaborAngles:]
	}
	return bands
}
