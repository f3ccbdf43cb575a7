package avs

import (
	"image"
	"math"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph"
)

// targets are what a tracing teaches about a crop, each laid out as the network's output of that name.
type targets struct {
	// vectors has, for each pixel, cos 2θ, sin 2θ, their weight, and 1 on structure, 0 off it or -1 if unknown.
	vectors []float32
	// lengths and guide end with one more float, which is 1 if the tracing gives lengths.
	lengths, guide []float32
}

// The numbers of floats in each.
const (
	vectorTargets = 4 * cropSide * cropSide
	lengthTargets = cropSide*cropSide/(orientation.CellSide*orientation.CellSide)*orientation.CellBins + 1
	guideTargets  = cropSide*cropSide/4*guideBins + 1
)

// blockIndex is the place of a pixel in an image that is stored in blocks of 2x2.
func blockIndex(x, y, width int) int { return (y/2*width/2+x/2)*4 + y%2*2 + x%2 }

// appendTargets appends those of the points in a crop, and then the weight of its loss.
func appendTargets(f *graph.Features, points []data.Point, crop image.Rectangle) {
	all := f.GrowFloats(vectorTargets + lengthTargets + guideTargets + 1)
	t := targets{
		vectors: all[:vectorTargets],
		lengths: all[vectorTargets:][:lengthTargets],
		guide:   all[vectorTargets+lengthTargets:][:guideTargets],
	}
	// A tracing that gives no lengths may have left structure out.
	complete, total := len(points) == 0 || points[0].Length > 0, 0.0
	for _, p := range points {
		p.X, p.Y = p.X-float32(crop.Min.X), p.Y-float32(crop.Min.Y)
		if max(-p.X, -p.Y, p.X-cropSide, p.Y-cropSide) > p.Width/2 {
			continue
		}
		if !complete {
			p.Length = 2 // as if the points were that far apart
		}
		t.add(p)
		total += float64(p.Length)
	}
	t.finish(complete)
	// An image counts as the root of its length, so that sparse ones are not drowned. A usual one has 1,000 pixels.
	all[len(all)-1] = float32(1 / math.Sqrt(1000*(total+100)))
}

func (t targets) add(p data.Point) {
	sin, cos := math.Sincos(float64(p.Angle) * math.Pi / 180)
	t.addVector(p, float32(cos*cos-sin*sin), float32(2*sin*cos))
	if p.Width <= orientation.CellSide/2 {
		t.addLength(p.X, p.Y, p.Angle, p.Length)
		return
	}
	// A wide fibre's length lies just inside its two edges, so that it need not be told from two edges.
	dx, dy := 0.4*p.Width*float32(sin), 0.4*p.Width*float32(cos)
	t.addLength(p.X+dx, p.Y+dy, p.Angle, p.Length/2)
	t.addLength(p.X-dx, p.Y-dy, p.Angle, p.Length/2)
}

// split shares a place between the whole number below it and the next.
func split(at float32) (below int, shares [2]float32) {
	floor := float32(math.Floor(float64(at)))
	return int(floor), [2]float32{1 - (at - floor), at - floor}
}

// addVector spreads a point's length over the pixels that its fibre covers, and a little beyond.
func (t targets) addVector(p data.Point, a, b float32) {
	body := max(p.Width/2, 1.2)
	reach := body + 0.7
	peak := p.Length * 3 / (math.Pi * reach * reach) // of a bell (1 - r²/reach²)² whose volume is the length
	bin, turn := split(p.Angle/180*guideBins - 0.5 + guideBins)
	for y := max(0, int(p.Y-reach+1)); y <= min(int(p.Y+reach), cropSide-1); y++ {
		for x := max(0, int(p.X-reach+1)); x <= min(int(p.X+reach), cropSide-1); x++ {
			dx, dy := float32(x)-p.X, float32(y)-p.Y
			bell := 1 - (dx*dx+dy*dy)/(reach*reach)
			if bell <= 0 {
				continue
			}
			w, i := peak*bell*bell, blockIndex(x, y, cropSide)
			v, guide := t.vectors[4*i:][:4], t.guide[i/4*guideBins:][:guideBins]
			v[0], v[1], v[2] = v[0]+w*a, v[1]+w*b, v[2]+w
			guide[bin%guideBins] += w * turn[0]
			guide[(bin+1)%guideBins] += w * turn[1]
			if dx*dx+dy*dy <= body*body {
				v[3] = 1
			}
		}
	}
}

// addLength shares a length between the four nearest cells and the two nearest bins.
func (t targets) addLength(x, y, angle, length float32) {
	const bins, cells = orientation.CellBins, cropSide / orientation.CellSide
	left, across := split((x+0.5)/orientation.CellSide - 0.5)
	top, down := split((y+0.5)/orientation.CellSide - 0.5)
	bin, turn := split(angle/180*bins - 0.5 + bins)
	for i := range 4 {
		if row, column := top+i/2, left+i%2; min(row, column) >= 0 && max(row, column) < cells {
			cell, w := t.lengths[(row*cells+column)*bins:], length*down[i/2]*across[i%2]
			cell[bin%bins] += w * turn[0]
			cell[(bin+1)%bins] += w * turn[1]
		}
	}
}

// finish makes the vectors' sums into unit vectors. Where fibres cross, their mean is short, and counts for little.
func (t targets) finish(complete bool) {
	for i := 0; i < len(t.vectors); i += 4 {
		v := t.vectors[i : i+4 : i+4]
		if length := float32(math.Sqrt(float64(v[0]*v[0] + v[1]*v[1]))); length > 0 {
			agreement := length / v[2]
			v[0], v[1], v[2] = v[0]/length, v[1]/length, length*agreement*agreement*agreement
		}
		if !complete && v[3] == 0 {
			v[3] = -1
		}
	}
	if complete {
		t.lengths[len(t.lengths)-1], t.guide[len(t.guide)-1] = 1, 1
	}
}
