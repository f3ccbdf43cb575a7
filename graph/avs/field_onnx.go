package avs

import (
	"image"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/internal/retina/onnxretina"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

var _ graph.ExportableMap = (*Field)(nil)

// Map is that of a [Mapper] with no window, with the angles and confidence. For many images, keep a Mapper.
func (m *Field) Map(img *data.Image) (*orientation.Map, error) {
	return (&Mapper{model: m}).MapArrays(img, orientation.Angles)
}

// MapONNX implements [graph.ExportableMap]. It takes the whole frame as one tile. The dendrites and the network are
// traced on a small grey tile, since no op of theirs depends on its sides.
func (m *Field) MapONNX(images onnx.Value, translate graph.Translator) onnx.Map {
	channels := images.Dim(3)
	images = images.Require(channels.Eq(1).Or(channels.Eq(colours)), "the image must have 1 or 3 channels").
		Require(images.Dim(1).Min(images.Dim(2)).Ge(3), "the image must be at least 3x3")
	if c := m.input.Channel; 1 <= c && c <= colours {
		images = images.At(3, images.Graph().List(channels.Min(c).Sub(1)))
	}
	images = images.Add(images.Sub(images)) // infinity becomes NaN
	frame := frameONNX(images)

	p := graph.NewPass(graph.Shape{Batch: 2}, false)
	cones := m.cones.pool(p, image.Pt(retina.Alignment, retina.Alignment), 1)
	out := m.network.apply(cones)
	frames := frame.pad(images)
	outputs := translate(m.cones.conesONNX(frames, cones, translate), out.lengths, out.vectors)
	coarse := translate(m.cones.conesONNX(reducedONNX(frames), cones, translate), out.lengths)[0]

	// As in writeLengths and angleWriter.add.
	lengthsOf := func(logarithms onnx.Value) onnx.Value { return exponentiateONNX(logarithms).Sub(doubt).Max(0) }
	lengths := addCoarseONNX(lengthsOf(outputs[0]), lengthsOf(coarse))
	vectors := frame.crop(unblock(outputs[1]))
	a, b, odds := vectors.At(3, 0), vectors.At(3, 1), exponentiateONNX(vectors.At(3, 2))
	invalid := images.At(3, 0).Op("IsNaN")
	flat := a.Square().Add(b.Square()).Lt(flatVector * flatVector)
	angle := b.Atan2(a).Mul(90/math.Pi).Add(180).Op("Mod", 180, onnx.Attr("fmod", 1))
	return onnx.Map{
		Angle:      invalid.Or(flat).Where(math.NaN(), angle),
		Confidence: invalid.Where(math.NaN(), odds.Div(odds.Add(1))),
		Lengths:    lengths,
		Origin:     onnx.Stack(1, frame[0].origin(), frame[1].origin()),
	}
}

// conesONNX is encode and pool for frames, [N, H, W, C]. The pools are those of a grey tile, which each channel
// goes through as an image of its own.
func (c *cones) conesONNX(
	frames onnx.Value, pools [retina.Octaves]*G.Node, translate graph.Translator,
) map[*G.Node]onnx.Value {
	n, channels := frames.Dim(0), frames.Dim(3)
	cones := map[*G.Node]onnx.Value{}
	for octave, sight := range onnxretina.Look(channelPlanes(frames), c.thresholds) {
		codes := op.Children(pools[octave])[1]
		pooled := translate(map[*G.Node]onnx.Value{codes: sight.Codes}, pools[octave])[0]
		height, width := pooled.Dim(1), pooled.Dim(2)
		pooled = pooled.Reshape(n, channels, height, width, pooled.Dim(3))
		shares := sharesONNX(sight.Contrast.Reshape(n, channels, height, width, 1))
		cones[pools[octave]] = pooled.Add(c.offset()).Log().Mul(shares).Sum(1).Op("Exp").Sub(c.offset())
	}
	return cones
}

// channelPlanes makes each channel an image: [N, H, W, C] -> [N C, 1, H, W].
func channelPlanes(frames onnx.Value) onnx.Value {
	return frames.Transpose(0, 3, 1, 2).Reshape(frames.Dim(0).Mul(frames.Dim(3)), 1, frames.Dim(1), frames.Dim(2))
}

// centre pads both ends of the height and width of [N, H, W, C] by so much.
func centre(x, down, across onnx.Value, fill float64) onnx.Value {
	return x.Op("Pad", x.Graph().List(0, down, across, 0, 0, down, across, 0), fill)
}

// reducedONNX is the frames' reductions, in frames of their own.
func reducedONNX(frames onnx.Value) onnx.Value {
	small := onnxretina.Reduced(channelPlanes(frames))
	small = small.Reshape(frames.Dim(0), frames.Dim(3), small.Dim(2), small.Dim(3)).Transpose(0, 2, 3, 1)
	margin := func(axis int) onnx.Value { return small.Dim(axis).Mul(-1).Op("Mod", retina.Alignment).Div(2) }
	return centre(small, margin(1), margin(2), math.NaN())
}

// addCoarseONNX is addCoarse.
func addCoarseONNX(fine, coarse onnx.Value) onnx.Value {
	const by, bins = retina.Reduction, orientation.CellBins
	margin := func(axis int) onnx.Value { return coarse.Dim(axis).Mul(by).Sub(fine.Dim(axis)).Div(2) }
	down, across := margin(1), margin(2)
	blocks := centre(fine, down, across, 0).Reshape(coarse.Dim(0), coarse.Dim(1), by, coarse.Dim(2), by, bins)
	nearby, c := onnx.Const(fine.Graph(), onnx.Float, nearbyBins, bins, bins), coarse.Sub(coarseDoubt).Max(0).Mul(by)
	seen := blocks.Sum(2, 4).MatMul(nearby).Mul(finePreference).Div(c.MatMul(nearby).Add(1e-6))
	missed := c.Mul(seen.Mul(-1).Add(1).Max(0)).Div(by * by)
	all := blocks.Add(missed.Unsqueeze(2, 4)).Reshape(coarse.Dim(0), coarse.Dim(1).Mul(by), coarse.Dim(2).Mul(by), bins)
	return all.Slice(1, down, down.Add(fine.Dim(1))).Slice(2, across, across.Add(fine.Dim(2)))
}

// sharesONNX is shareEnergy along axis 1.
func sharesONNX(contrasts onnx.Value) onnx.Value {
	energy := contrasts.Cast(onnx.Double).Square()
	total := energy.Sum(1).Unsqueeze(1)
	equal := contrasts.Graph().Of(onnx.Float, 1).Div(contrasts.Dim(1).Cast(onnx.Float))
	return total.Gt(0).Where(energy.Div(total).Cast(onnx.Float), equal)
}

func exponentiateONNX(x onnx.Value) onnx.Value {
	return x.Op("Clip", leastExponent, mostExponent).Op("Exp")
}

// unblock undoes blockIndex: [N, H/2, W/2, 2x2 pixels, 4] -> [N, H, W, 4].
func unblock(x onnx.Value) onnx.Value {
	return x.Reshape(0, 0, 0, 2, 2, 4).Transpose(0, 1, 3, 2, 4, 5).Reshape(0, x.Dim(1).Mul(2), x.Dim(2).Mul(2), 4)
}

// margins are what frameOf adds to images, [N, H, W, C], down and then across.
type margins [2]margin

type margin struct {
	length, narrow, wide onnx.Value // of the images, and of the two margins, which may be equal
	wideFirst            onnx.Value // Bool, [N]
}

// frameONNX is frameOf.
func frameONNX(images onnx.Value) (frame margins) {
	valid := images.Op("IsNaN").Where(0, images).Cast(onnx.Double)
	for i := range frame {
		length := images.Dim(1 + i)
		spare := length.Mul(-1).Op("Mod", retina.Alignment)
		brightness := valid.Sum(2-i, 3)
		lead := brightness.Sub(brightness.At(1, length.Sub(1).Sub(length.Range()))) // over the opposite line
		sign := lead.Op("Sign").Cast(onnx.Float)
		outermost := sign.Abs().Op("ArgMax", onnx.Attr("axis", 1))
		brighter := sign.Op("GatherElements", outermost, onnx.Attr("axis", 1)).At(1, 0).Gt(0)
		frame[i] = margin{length: length, narrow: spare.Div(2), wide: spare.Add(1).Div(2), wideFirst: brighter}
	}
	return frame
}

// origin is where each frame starts, in its image's pixels.
func (m margin) origin() onnx.Value { return m.wideFirst.Where(m.wide, m.narrow).Mul(-1) }

// either takes each image from the way of placing it that has its margins.
func (m margin) either(place func(before, after onnx.Value) onnx.Value) onnx.Value {
	return m.wideFirst.Unsqueeze(1, 2, 3).Where(place(m.wide, m.narrow), place(m.narrow, m.wide))
}

// pad puts images in their frames, with NaN around them.
func (frame margins) pad(x onnx.Value) onnx.Value {
	for i, m := range frame {
		x = m.either(func(before, after onnx.Value) onnx.Value {
			pads := []any{0, 0, 0, 0, 0, 0, 0, 0}
			pads[1+i], pads[5+i] = before, after
			return x.Op("Pad", x.Graph().List(pads...), math.NaN())
		})
	}
	return x
}

// crop undoes pad.
func (frame margins) crop(x onnx.Value) onnx.Value {
	for i, m := range frame {
		x = m.either(func(before, _ onnx.Value) onnx.Value { return x.Slice(1+i, before, before.Add(m.length)) })
	}
	return x
}
