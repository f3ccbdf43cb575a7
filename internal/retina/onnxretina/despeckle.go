package onnxretina

import (
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers/op/onnx"
)

// missing stands for a pixel that is outside the image, or not to be trusted.
const missing = -1

// Despeckle is [retina.Scanner.Despeckle].
func Despeckle(img onnx.Value) onnx.Value {
	found := countSpikes(img)
	return mendChannels(img, abound(img, found, retina.SparseSpikes), abound(img, found, retina.DenseSpikes))
}

// Desalt is [retina.Scanner.Desalt].
func Desalt(img onnx.Value) onnx.Value {
	dense := abound(img, countSpikes(img.Slice(1, 1, 2)), retina.DenseSpikes)
	return mendChannels(img, dense, dense)
}

// countSpikes gives each channel's: [channels, 1].
func countSpikes(img onnx.Value) onnx.Value {
	return Scan(img, img.Graph().Zeros(onnx.Int64, img.Dim(1)), func(found, strip, _ onnx.Value) onnx.Value {
		return found.Add(spikes(strip).Cast(onnx.Float).Sum(2).Cast(onnx.Int64).Sum(0))
	}).Unsqueeze(1)
}

// abound is whether the spikes that were found are at least one pixel in so many.
func abound(img, found onnx.Value, oneIn int) onnx.Value {
	width, height := Size(img)
	return found.Mul(oneIn).Ge(width.Mul(height))
}

// mendChannels mends the spikes of the channels that have some, and all isolated pixels where they are dense.
func mendChannels(img, some, dense onnx.Value) onnx.Value {
	_, height := Size(img)
	return some.Any().If(func() onnx.Value {
		return paint(img, height, func(top, rows onnx.Value) onnx.Value {
			const halo = 3 // a neighbour's chain reaches this far
			from, to := top.Sub(halo), top.Add(rows).Add(halo)
			wide := img.Slice(0, from.Max(0), to).Cast(onnx.Float).
				Pad(0, from.Min(0).Abs(), to.Sub(height).Max(0), missing).Pad(2, halo, halo, missing)
			strip := Centres(Centres(wide))
			isolated := strip.Eq(0).Or(strip.Eq(255)).And(chained(wide).Not()).And(dense)
			bad := Centres(isolated).Or(spikes(strip).And(some.And(dense.Not())))
			mended, possible := mend(choose(isolated, missing, strip))
			return choose(bad.And(possible), mended, Centres(strip))
		})
	}, func() onnx.Value { return img })
}

// choose is Where for whole numbers in floats, by arithmetic, which is quicker.
func choose(condition onnx.Value, yes any, no onnx.Value) onnx.Value {
	return no.Sub(no.Sub(yes).Mul(condition.Cast(onnx.Float)))
}

func fold(combine func(onnx.Value, any) onnx.Value, xs []onnx.Value) onnx.Value {
	all := xs[0]
	for _, x := range xs[1:] {
		all = combine(all, x)
	}
	return all
}

// spikes is whether each window is whole, and its centre is 0 or 255 and far from all its neighbours.
func spikes(strip onnx.Value) onnx.Value {
	v, neighbours := Centres(strip), ring(strip)
	low, high := fold(onnx.Value.Min, neighbours[:]), fold(onnx.Value.Max, neighbours[:])
	pepper, salt := v.Eq(0).And(low.Gt(retina.SpikeGap)), v.Eq(255).And(high.Lt(255-retina.SpikeGap))
	return pepper.Or(salt.And(low.Gt(missing)))
}

// flanked is package retina's, with a tensor for each bit.
func flanked(bits [8]onnx.Value) onnx.Value {
	found := bits[7].And(bits[2].Or(bits[3]))
	for i := range 7 {
		found = found.Or(bits[i].And(bits[(i+3)%8].Or(bits[(i+4)%8])))
	}
	return found
}

// chained is whether each pixel, two in from the edge, is flanked by equal pixels that are flanked too.
func chained(strip onnx.Value) onnx.Value {
	v, alike := Centres(strip), ring(strip)
	for i, neighbour := range alike {
		alike[i] = neighbour.Eq(v)
	}
	links := ring(flanked(alike))
	for i := range links {
		links[i] = links[i].And(Centres(alike[i]))
	}
	return flanked(links)
}

// mend is the mean of each window's opposite neighbours that differ least, or
// without a valid pair, of its valid neighbours, if it has any.
func mend(strip onnx.Value) (mean, possible onnx.Value) {
	neighbours := ring(strip)
	var gaps, ties, tied, valid, lone []onnx.Value
	for i, a := range neighbours[:4] {
		b := neighbours[i+4]
		gaps = append(gaps, choose(a.Min(b).Eq(missing), 256, a.Sub(b).Abs()))
	}
	least := fold(onnx.Value.Min, gaps)
	for i, gap := range gaps {
		ties = append(ties, gap.Eq(least).Cast(onnx.Float))
		tied = append(tied, neighbours[i].Add(neighbours[i+4]).Mul(ties[i]))
	}
	for _, v := range neighbours {
		valid, lone = append(valid, v.Gt(missing).Cast(onnx.Float)), append(lone, v.Max(0))
	}
	paired := least.Lt(256)
	n := choose(paired, fold(onnx.Value.Add, ties).Mul(2), fold(onnx.Value.Add, valid))
	sum := choose(paired, fold(onnx.Value.Add, tied), fold(onnx.Value.Add, lone))
	// Halves round up. A mean of eight or fewer is otherwise at least 1/14 from one.
	return sum.Div(n.Max(1)).Add(0.51).Op("Floor"), n.Gt(0)
}
