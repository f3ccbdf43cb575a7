package op

import (
	"math"
	"sync"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// LineSide is the side of the planes that [LinePower] takes.
const LineSide = 256

const (
	segments    = 16 // into which a line is cut. Each is summed along the heading, and only then turned.
	segmentRows = LineSide / segments
	frequencies = LineSide * 7 / 16 // in cycles a side, from 1; nearer to Nyquist's there is mostly aliasing
)

// LinePower sums planes, [N, LineSide, LineSide], along parallel straight lines, and measures the profile that this
// leaves across them. With P its Fourier transform and f the frequency in cycles a pixel, the measures are Σ f² |P|²
// and Σ f³ |P|². The lines run along each plane's heading, (cos 2θ, sin 2θ), and then across it, turned by each of
// some small angles in radians. The result is [N, 2 directions, 2 measures x turns], and takes no gradient.
func LinePower(planes, headings *G.Node, turns []float64) *G.Node {
	images, each := planes.Shape()[0], 2*len(turns)
	need(size(planes) == images*LineSide*LineSide && size(headings) == 2*images, "line power", planes, headings)
	return Op{
		Kind: "line power", Shape: tensor.Shape{images, 2, each}, Fixed: 2,
		Run: func(out []float32, in Args) {
			s := shearers.Get().(*shearer)
			defer shearers.Put(s)
			for i := range images {
				plane, heading := in.Floats(0)[i*LineSide*LineSide:], in.Floats(1)[2*i:]
				level, upright := out[2*i*each:][:each], out[(2*i+1)*each:][:each]
				a, b := float64(heading[0]), float64(heading[1])
				if a < 0 {
					level, upright, a, b = upright, level, -a, -b
				}
				tilt := math.Atan2(b, a) / 2 // from the nearest axis
				if math.IsNaN(tilt) {        // as when training diverges, which the heading will show
					tilt = 0
				}
				s.measure(upright, plane, tilt, turns, 1)
				kernel.Transpose(s.transposed[:], plane, LineSide, LineSide, LineSide, LineSide)
				s.measure(level, s.transposed[:], tilt, turns, -1)
			}
		},
		Diff: func(G.Nodes, *G.Node, *G.Node) G.Nodes { return nil },
		ONNX: func(in []onnx.Value) onnx.Value { return linePowerONNX(in[0], in[1], turns) },
	}.Apply(planes, headings)
}

// A shearer is the memory for one plane.
type shearer struct {
	transposed [LineSide * LineSide]float32
	profiles   [segments * LineSide]float32
	spectra    [segments * 2 * frequencies]float32
}

var shearers = sync.Pool{New: func() any { return new(shearer) }}

// fourier takes a profile to f P: [LineSide, frequencies, real and imaginary].
var fourier = sync.OnceValue(func() []float32 {
	table := make([]float32, 0, LineSide*2*frequencies)
	var sines, cosines [LineSide]float64
	for i := range sines {
		sines[i], cosines[i] = math.Sincos(-2 * math.Pi * float64(i) / LineSide)
	}
	for x := range LineSide {
		for cycles := 1; cycles <= frequencies; cycles++ {
			f, phase := float64(cycles)/LineSide, x*cycles%LineSide
			table = append(table, float32(f*cosines[phase]), float32(f*sines[phase]))
		}
	}
	return table
})

// measure takes the lines x = x0 + sign tan(tilt + turn) y, with y from the middle row.
func (s *shearer) measure(out, plane []float32, tilt float64, turns []float64, sign float64) {
	slope := sign * math.Tan(tilt)
	for segment := range segments {
		s.shear(segment, plane, slope)
	}
	clear(s.spectra[:])
	kernel.MulAdd(matrix(s.spectra[:], 2*frequencies), matrix(s.profiles[:], LineSide),
		matrix(fourier(), 2*frequencies), segments, 2*frequencies, LineSide)

	n := len(turns)
	cos, sin := make([]float32, n), make([]float32, n)
	for t, turn := range turns {
		// Each segment lies so many pixels to the side of the last, which is a step of phase at each frequency.
		shift := (sign*math.Tan(tilt+turn) - slope) * segmentRows
		y, x := math.Sincos(2 * math.Pi * shift / LineSide)
		cos[t], sin[t] = float32(x), float32(y)
	}
	kernel.PhasedPower(out[:n], out[n:], cos, sin, s.spectra[:], segments)
	vek32.MulNumber_Inplace(out[n:], 1.0/LineSide)
}

// shear sums a segment's rows along a slope, wrapping round.
func (s *shearer) shear(segment int, plane []float32, slope float64) {
	var twice [2 * LineSide]float32
	for y := segment * segmentRows; y < (segment+1)*segmentRows; y++ {
		start := LineSide/2 - slope*(float64(y)-(LineSide-1)/2.0)
		share, row := float32(start-math.Floor(start)), plane[y*LineSide:]
		kernel.AddScaled(twice[int(start):][:LineSide], 1-share, row)
		kernel.AddScaled(twice[int(start)+1:][:LineSide], share, row)
	}
	kernel.Add(s.profiles[segment*LineSide:][:LineSide], twice[:LineSide], twice[LineSide:])
}

func linePowerONNX(planes, headings onnx.Value, turns []float64) onnx.Value {
	g := planes.Graph()
	centred := func(n int) onnx.Value { return g.Of(onnx.Float, n).Range().Sub(float64(n-1) / 2) }
	f := g.Of(onnx.Float, frequencies).Range().Add(1).Div(LineSide)
	phases := g.Of(onnx.Float, LineSide).Range().Unsqueeze(1).Mul(f).Op("Mod", 1, onnx.Attr("fmod", 1)).Mul(2 * math.Pi)
	cosines, sines := phases.Op("Cos"), phases.Op("Sin").Mul(-1)
	measure := func(plane, tilt onnx.Value, sign float64) onnx.Value {
		slope := tilt.Op("Tan").Mul(sign)
		start := centred(LineSide).Mul(slope).Mul(-1).Add(LineSide / 2).Unsqueeze(1)
		share := start.Sub(start.Op("Floor"))
		from := g.Of(onnx.Int64, LineSide).Range().Sub(start.Cast(onnx.Int64))
		at := func(x onnx.Value) onnx.Value {
			return plane.Op("GatherElements", x.Op("Mod", LineSide), onnx.Attr("axis", 1))
		}
		sheared := at(from).Add(at(from.Sub(1)).Sub(at(from)).Mul(share))
		profiles := sheared.Reshape(segments, segmentRows, LineSide).Sum(1)
		re, im := profiles.MatMul(cosines), profiles.MatMul(sines)
		shifts := onnx.Const(g, onnx.Float, turns, len(turns), 1, 1).Add(tilt).Op("Tan").Mul(sign).Sub(slope)
		phase := shifts.Mul(centred(segments).Unsqueeze(1)).Mul(f).Mul(2 * math.Pi * segmentRows)
		cos, sin := phase.Op("Cos"), phase.Op("Sin")
		power := re.Mul(cos).Sub(im.Mul(sin)).Sum(1).Square().Add(re.Mul(sin).Add(im.Mul(cos)).Sum(1).Square())
		power = power.Mul(f.Square())
		return onnx.Concat(0, power.Sum(1), power.Mul(f).Sum(1))
	}
	return planes.Dim(0).Map(func(n onnx.Value) []onnx.Value {
		plane, heading := planes.At(0, n), headings.At(0, n)
		steep := heading.At(0, 0).Lt(0)
		heading = steep.Where(heading.Mul(-1), heading)
		tilt := heading.At(0, 1).Atan2(heading.At(0, 0)).Div(2)
		upright, level := measure(plane, tilt, 1), measure(plane.Transpose(1, 0), tilt, -1)
		return []onnx.Value{onnx.Stack(0, steep.Where(upright, level), steep.Where(level, upright))}
	})[0].Reshape(-1, 2, 2*len(turns))
}
