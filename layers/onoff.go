package layers

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op"
)

// Codes is the number of patterns that a window's eight on-off cells can take.
const Codes = 256

// OnOff is the retina's bipolar and horizontal cells over a 3x3 window:
//
//	x_0 = the centre's brightness, in Levels even steps from 0 to 1
//	x_i = 1 if |neighbour_i - centre| <= Threshold, else 0
//
// Neighbours 1 to 8 run anticlockwise from the right, and x_i is bit i-1 of the
// window's code.
type OnOff struct {
	Threshold int // grey levels, 0 to 255
	Levels    int // 1 to 256; with one level, x_0 is 0
}

// Windows returns the 3x3 windows that lie wholly inside a plane of pixels, one
// a row: [(height-2)*(width-2), 9], the centre first.
func Windows(plane []uint8, width, height int) *tensor.Dense {
	rows := make([]float32, 0, (width-2)*(height-2)*9)
	for y := 1; y < height-1; y++ {
		for x := 1; x < width-1; x++ {
			rows = append(rows, float32(plane[y*width+x]))
			for _, n := range kernel.Ring {
				rows = append(rows, float32(plane[(y+n[1])*width+x+n[0]]))
			}
		}
	}
	return op.Tensor(rows, len(rows)/9, 9)
}

// Apply maps [Windows], [rows, 9], to the cells' outputs, [rows, 9].
func (c OnOff) Apply(windows *G.Node) *G.Node {
	g := windows.Graph()
	surround := make([]float32, 9*8)
	for i := range 8 {
		surround[i], surround[(i+1)*8+i] = -1, 1
	}
	distance := G.Must(G.Abs(op.MatMul(windows, op.Constant(g, surround, 9, 8))))
	same := G.Must(G.Lte(distance, g.Constant(G.NewF32(float32(c.Threshold))), true))
	level := G.Must(G.Floor(op.Times(op.Columns(windows, 0, 1), float32(c.Levels)/256)))
	return Named("onoff", op.Concat(op.Times(level, c.brightness(1)), same))
}

func (c OnOff) brightness(level int) float32 { return float32(level) / float32(max(c.Levels-1, 1)) }

// Distinct returns every output that the cells can give, [Levels*Codes, 9].
// Row level*Codes + code is the window with that brightness and code.
func (c OnOff) Distinct() *tensor.Dense {
	rows := make([]float32, 0, c.Levels*Codes*9)
	for i := range c.Levels * Codes {
		rows = append(rows, c.brightness(i/Codes))
		for bit := range 8 {
			rows = append(rows, float32(i>>bit&1))
		}
	}
	return op.Tensor(rows, c.Levels*Codes, 9)
}

// Contrast is 1 where a window has contrast, and 0 where its neighbours are all
// alike or all unlike the centre: [rows, 9] -> [rows, width]. Multiplying by it
// silences blank windows, as ganglion cells are silent without contrast.
func Contrast(x *G.Node, width int) *G.Node {
	g := x.Graph()
	ring := make([]float32, 9*width)
	for i := width; i < len(ring); i++ {
		ring[i] = 1
	}
	imbalance := G.Must(G.Abs(op.Plus(op.MatMul(x, op.Constant(g, ring, 9, width)), -4)))
	return G.Must(G.Lt(imbalance, g.Constant(G.NewF32(4)), true))
}
