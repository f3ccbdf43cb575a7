package plot

import (
	"cmp"
	"image"
	"math"
	"math/cmplx"
	"sync"

	"golang.org/x/image/vector"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
)

// A Vector is the mean orientation in one square of a grid.
type Vector struct {
	X, Y  float64 // the square's centre, in pixels from the image's top left corner
	Angle float64 // degrees in [0, 180), in the specimen
	// Strength is the length of the mean of confidence × exp(2iθ): 1 if every pixel is sure of the same angle.
	Strength float64
}

func (o Orientations) spacing() int {
	long := max(o.Map.Width, o.Map.Height)
	return min(cmp.Or(max(o.Spacing, 0), max(4, long/40)), long)
}

// doubled holds exp(2iθ) for each twentieth of a degree, from 0 to 180.
var doubled = sync.OnceValue(func() []complex128 {
	z := make([]complex128, 180*20+1)
	for i := range z {
		z[i] = cmplx.Rect(1, float64(i)/20*math.Pi/90)
	}
	return z
})

// Grid returns the vectors of the squares that hold structure, row by row.
func (o Orientations) Grid() (vectors []Vector) {
	const unsure = 0.2 // a confidence that plain ground seldom passes
	m, side, turn := o.Map, o.spacing(), doubled()
	rows := make([][]Vector, (m.Height+side-1)/side)
	parallel.For(len(rows), func(row int) {
		for left := 0; left < m.Width; left += side {
			square := image.Rect(left, row*side, min(left+side, m.Width), min((row+1)*side, m.Height))
			var sum complex128
			for y := square.Min.Y; y < square.Max.Y; y++ {
				for i := y*m.Width + left; i < y*m.Width+square.Max.X; i++ {
					if m.Confidence[i] > unsure && m.Angle[i] >= 0 {
						sum += turn[int(20*m.Angle[i]+0.5)] * complex(float64(m.Confidence[i]), 0)
					}
				}
			}
			if twice := square.Min.Add(square.Max); sum != 0 {
				rows[row] = append(rows[row], Vector{
					X: float64(twice.X) / 2, Y: float64(twice.Y) / 2,
					Angle:    data.WrapAngle(cmplx.Phase(sum) * 90 / math.Pi),
					Strength: cmplx.Abs(sum) / float64(square.Dx()*square.Dy()),
				})
			}
		}
	})
	for _, row := range rows {
		vectors = append(vectors, row...)
	}
	return vectors
}

// Vectors is the image, dimmed, under a stroke for each of [Orientations.Grid]. The stronger are the longer.
func (o Orientations) Vectors() image.Image {
	// The picture is 600 to 1600 pixels long, or up to 4096 if a stroke would have fewer than 12.
	long, side := float64(max(o.Map.Width, o.Map.Height)), float64(o.spacing())
	zoom := max(600, min(long, 1600), min(12*long/side, 4096)) / long
	out, vectors := o.grey(zoom, 0.6), o.Grid()

	var sum, squares float64
	for _, v := range vectors {
		sum, squares = sum+v.Strength, squares+v.Strength*v.Strength
	}
	typical := squares / sum
	pen := vector.NewRasterizer(out.Rect.Dx(), out.Rect.Dy())
	for _, v := range vectors {
		share := min(math.Sqrt(v.Strength/typical), 1)
		if share < 0.2 {
			continue
		}
		along := toward(v.Angle, o.Image.PixelSize) * complex(zoom*side, 0)
		corner := func(length, width float64) (x, y float32) {
			p := complex(zoom*v.X, zoom*v.Y) + along*complex(0.48*share*length, 0.055*width)
			return float32(real(p)), float32(imag(p))
		}
		pen.MoveTo(corner(1, 1))
		pen.LineTo(corner(-1, 1))
		pen.LineTo(corner(-1, -1))
		pen.LineTo(corner(1, -1))
		pen.ClosePath()
	}
	pen.Draw(out, out.Rect, image.NewUniform(rgb(0xffe020)), image.Point{})
	o.drawScaleBar(out, zoom)
	return out
}
