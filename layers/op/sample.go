package op

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// Sample interpolates images, [N, H, W, C], at points, [rows, columns, 2], in each of an image's
// windows, [N, 4] or [N, M, 4]: the result is [N M, rows, columns, C]. A window (x, y, a, b) takes the
// point (u, v) to (x + a u, y + b v), where the image spans -1 to 1, rightwards and downwards.
func Sample(images, windows, points *G.Node) *G.Node {
	need(images.Dims() == 4 && last(windows) == 4 && windows.Shape()[0] == images.Shape()[0], "sample", images, windows)
	need(points.Dims() == 3 && last(points) == 2, "sample", points)
	s := sampling{images.Shape(), size(windows) / 4}
	rows, columns := points.Shape()[0], points.Shape()[1]
	shape := tensor.Shape{s.views, rows, columns, last(images)}
	return Op{
		Kind: "sample", Shape: shape, Fixed: 1,
		Run: s.forward,
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes {
			images, windows, points := in[0], in[1], in[2]
			return G.Nodes{
				Op{Kind: "sample'", Shape: images.Shape(), Run: s.toImages}.Apply(dy, windows, points),
				Op{Kind: "sample'", Shape: windows.Shape(), Run: s.toWindows}.Apply(images, windows, points, dy),
			}
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			// An image's windows are set one below another, as one grid.
			views := s.views / s.images[0]
			windows := in[1].Reshape(-1, views, 1, 1, 4)
			centres, scales := windows.Slice(4, 0, 2), windows.Slice(4, 2, 4)
			grid := scales.Mul(in[2]).Add(centres).Reshape(-1, views*rows, columns, 2)
			return channelsLast(channelsFirst(in[0]).Op("GridSample", grid)).Batched(shape...)
		},
	}.Apply(images, windows, points)
}

type sampling struct {
	images tensor.Shape
	views  int // of all the images
}

// view returns the image, among these, that a window is on, and its place there.
func (s sampling) view(i int, images, windows []float32) (*kernel.Picture, kernel.Placement) {
	p := &kernel.Picture{Width: s.images[2], Height: s.images[1], Channels: s.images[3]}
	n := len(images) / s.images[0]
	p.Pix = images[i/(s.views/s.images[0])*n:][:n]
	w, halfX, halfY := windows[4*i:], float32(p.Width)/2, float32(p.Height)/2
	return p, kernel.Placement{
		X: (w[0]+1)*halfX - 0.5, ScaleX: w[2] * halfX,
		Y: (w[1]+1)*halfY - 0.5, ScaleY: w[3] * halfY,
	}
}

func (s sampling) forward(out []float32, in Args) {
	for i := range s.views {
		if w := in.Floats(1)[4*i:]; !(math.Abs(float64(w[0])) <= 1 && math.Abs(float64(w[1])) <= 1) {
			const outside = "row %d of the fixations, (%g, %g), is outside the image, which spans -1 to 1"
			panic(fmt.Sprintf(outside, i, w[0], w[1]))
		}
	}
	eachShare(s.views, len(out), func(i, from, to int) {
		p, at := s.view(i, in.Floats(0), in.Floats(1))
		kernel.Bilinear(out[from:to], p, at, in.Floats(2))
	})
}

// toImages is the gradient of the images, from dy, the windows and the points.
func (s sampling) toImages(out []float32, in Args) {
	clear(out)
	points, each := in.Floats(2), s.views/s.images[0]
	eachShare(s.images[0], len(in.Floats(0)), func(image, from, _ int) {
		dy := in.Floats(0)[from:]
		for i := image * each; i < (image+1)*each; i++ {
			p, at := s.view(i, out, in.Floats(1))
			for j := 0; j < len(points); j, dy = j+2, dy[p.Channels:] {
				pixels, across, down := p.Corners(at, points[j], points[j+1])
				for k, share := range kernel.CornerWeights(across, down) {
					for c := 0; pixels[k] >= 0 && c < p.Channels; c++ {
						p.Pix[pixels[k]+c] += share * dy[c]
					}
				}
			}
		}
	})
}

// toWindows is the gradient of the windows, from the three inputs and dy.
func (s sampling) toWindows(out []float32, in Args) {
	points := in.Floats(2)
	eachShare(s.views, len(in.Floats(3)), func(i, from, _ int) {
		p, at := s.view(i, in.Floats(0), in.Floats(1))
		var sums [4]float64
		for j, dy := 0, in.Floats(3)[from:]; j < len(points); j, dy = j+2, dy[p.Channels:] {
			pixels, across, down := p.Corners(at, points[j], points[j+1])
			var pull [4]float32 // each pixel · dy
			for k, start := range pixels {
				for c := 0; start >= 0 && c < p.Channels; c++ {
					pull[k] += p.Pix[start+c] * dy[c]
				}
			}
			dx := float64((pull[1]-pull[0])*(1-down)+(pull[3]-pull[2])*down) * float64(p.Width) / 2
			dv := float64((pull[2]-pull[0])*(1-across)+(pull[3]-pull[1])*across) * float64(p.Height) / 2
			sums[0] += dx
			sums[1] += dv
			sums[2] += dx * float64(points[j])
			sums[3] += dv * float64(points[j+1])
		}
		for k, sum := range sums {
			out[4*i+k] = float32(sum)
		}
	})
}
