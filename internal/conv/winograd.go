package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// winograd computes 3 x 3 convolutions in a quarter of the products: see [kernel.Transform].
// As in Lavin and Gray, u, v and m are the transformed filters, inputs and products.
type winograd struct{ Shape }

// Blocks of tiles and of channels, whose planes share the second cache.
const (
	blockTiles    = 48
	summedTiles   = 32 // for the weights' gradient; twice as many if they are paired
	blockChannels = 64
	keptFloats    = 640 << 10 // of u, which is four times the size of the filters, and would leave the cache
)

func (s winograd) pays() bool {
	for _, a := range []Axis{s.Y, s.X} {
		if a.Size != 3 || a.Stride != 1 || a.Pad > 2*a.Dilation || a.Wrap && a.Pad != a.Dilation {
			return false
		}
	}
	// Each tile costs 36 products where direct would take 9 a pixel, and each filter about eight tiles.
	filter := 8
	if s.bfloat16() { // in which the methods round differently, so the size of the batch must not choose between them
		filter = 0
	}
	return s.Groups == 1 && min(s.In, s.Out) >= 16 && 6*(s.tiles()+filter) < s.Images*s.pixels()
}

// starts are the first outputs of the tiles along an axis. Under dilation, tiles interleave.
func (a Axis) starts() (starts []int) {
	for i := range a.Out() {
		if i/a.Dilation%4 == 0 {
			starts = append(starts, i)
		}
	}
	return starts
}

func (s winograd) tiles() int { return s.Images * len(s.Y.starts()) * len(s.X.starts()) }

// table gives the offsets of the pixels of each tile, of the input or of the output.
func (s winograd) table(t kernel.Transform) []int32 {
	height, width, channels, side := s.Y.In, s.X.In, s.In, t.Side()
	pixel := Axis.Source
	if t == kernel.Output {
		height, width, channels = s.Y.Out(), s.X.Out(), s.Out
		pixel = func(a Axis, i int) int { return Axis{In: a.Out()}.Source(i) }
	}
	// along gives the pixels of each tile on one axis.
	along := func(a Axis) (tiles [][]int) {
		for _, start := range a.starts() {
			pixels := make([]int, side)
			for i := range pixels {
				pixels[i] = pixel(a, start+i*a.Dilation)
			}
			tiles = append(tiles, pixels)
		}
		return tiles
	}
	table, across := make([]int32, 0, s.tiles()*side*side), along(s.X)
	for _, rows := range along(s.Y) {
		for _, columns := range across {
			for _, y := range rows {
				for _, x := range columns {
					offset := (y*width + x) * channels
					if y < 0 || x < 0 {
						offset = -1
					}
					table = append(table, int32(offset))
				}
			}
		}
	}
	for i, n := 0, len(table); i < (s.Images-1)*n; i++ {
		table = append(table, table[i])
		if table[i] >= 0 {
			table[n+i] += int32(height * width * channels)
		}
	}
	return table
}

// filters gives the offsets of each input channel's nine weights.
func (s winograd) filters() []int32 { return grid(loop{s.In, s.Out}, loop{9, s.In * s.Out}) }

// planes lays out rows of n channels. The odd spacing spreads the 36 planes over the cache's sets.
func planes(rows, n int, pairs kernel.Pairs) kernel.Planes {
	rows, row := pairs.Size(rows, roundUp(n, 16))
	return kernel.Planes{Row: row, Plane: roundUp(rows*row, 16) | 16, N: n, Pairs: pairs}
}

// A pairing is how the transforms leave the factors of the products. In bfloat16 they pair the terms of the sums.
type pairing struct {
	factors         kernel.Factors
	channels, tiles kernel.Pairs // where the sums are over those
	terms           int          // in a float's place
}

func (s winograd) pairing() pairing {
	if s.bfloat16() {
		return pairing{kernel.Paired, kernel.ChannelPairs, kernel.TilePairs, 2}
	}
	return pairing{terms: 1}
}

// place gives memory to some planes, and returns it to be put back.
func place(all ...*kernel.Planes) *[]float32 {
	size := 0
	for _, p := range all {
		size += 36 * p.Plane
	}
	buffer := tileBuffers.get(size)
	rest := *buffer
	for _, p := range all {
		p.Data, rest = rest[:36*p.Plane], rest[36*p.Plane:]
	}
	return buffer
}

// eachPlane runs p for each of the 36 elements, adding to out if asked.
func eachPlane(p *kernel.Product, out, a, b *kernel.Planes, aOffset int, add bool) {
	p.BRow, p.N, p.Addend = b.Row, b.N, nil
	for e := range 36 {
		p.Out, p.A, p.B = out.Data[e*out.Plane:], a.Data[e*a.Plane+aOffset:], b.Data[e*b.Plane:]
		if add {
			p.Addend = p.Out
		}
		p.Run()
	}
}

// filterBlocks cuts u into blocks of channels: all the inputs for the first outputs, and so on.
type filterBlocks struct {
	kernel.Planes  // of one block
	depth, columns partition
	table          []int32
}

func (s winograd) filterBlocks(by pairing) filterBlocks {
	depth, columns := split(s.In, blockChannels, by.terms), split(s.Out, blockChannels, 16)
	return filterBlocks{planes(depth.size, columns.size, by.tiles), depth, columns, s.filters()}
}

func (b filterBlocks) count() int { return b.depth.count() * b.columns.count() }
func (b filterBlocks) size() int  { return 36 * b.Plane }

// at is block i, held in data.
func (b filterBlocks) at(data []float32, i int) kernel.Planes {
	left, right := b.columns.bounds(i / b.depth.count())
	b.Data, b.N = data, right-left
	return b.Planes
}

// transform fills data with block i.
func (b filterBlocks) transform(data, w []float32, i int) {
	first, last := b.depth.bounds(i % b.depth.count())
	left, _ := b.columns.bounds(i / b.depth.count())
	kernel.Filter.Expand(b.at(data, i), w[left:], b.table[9*first:9*last])
}

// forward transforms small filters once, and large ones a block at a time, as they are needed.
func (s winograd) forward() Plan {
	inputs, outputs, by := s.table(kernel.Input), s.table(kernel.Output), s.pairing()
	tiles, blocks := split(s.tiles(), blockTiles, 8), s.filterBlocks(by)
	depth, columns := blocks.depth, blocks.columns
	v, m := planes(tiles.size, s.In, by.channels), planes(tiles.size, columns.size, kernel.NoPairs)
	inRows, outRows, terms := grid(loop{tiles.size, v.Row}), grid(loop{tiles.size, m.Row}), grid(loop{depth.size, 1})
	keep := tiles.count() > 1 && blocks.count()*blocks.size() <= keptFloats
	return func(y, x, w []float32, f kernel.Finish) {
		var kept *[]float32
		if keep {
			kept = partBuffers.get(blocks.count() * blocks.size())
			defer partBuffers.put(kept)
			parallel.For(blocks.count(), func(i int) { blocks.transform((*kept)[i*blocks.size():], w, i) })
		}
		block := func(spare []float32, i int) kernel.Planes {
			if keep {
				return blocks.at((*kept)[i*blocks.size():], i)
			}
			blocks.transform(spare, w, i)
			return blocks.at(spare, i)
		}
		shares := splitForCores(columns.count(), 1, tiles.count())
		parallel.For(tiles.count()*shares.count(), func(task int) {
			top, bottom := tiles.bounds(task / shares.count())
			v, m, spare := v, m, blocks.Planes
			defer tileBuffers.put(place(&v, &m, &spare))
			kernel.Input.Expand(v, x, inputs[36*top:36*bottom])
			p := kernel.Product{OutRows: outRows, ARows: inRows[:bottom-top], Factors: by.factors}
			for c, end := shares.bounds(task % shares.count()); c < end; c++ {
				for d := range depth.count() {
					u := block(spare.Data, c*depth.count()+d)
					first, last := depth.bounds(d)
					p.ACols, m.N = terms[:ceil(last-first, by.terms)], u.N
					eachPlane(&p, &m, &v, &u, first/by.terms, d > 0)
				}
				j := c * columns.size
				kernel.Output.Contract(y[j:], m, outputs[16*top:16*bottom], f.From(j, j))
			}
		})
	}
}

// inputGradient is a convolution of dy with the filters turned about.
func (s winograd) inputGradient() Gradient {
	back := s
	back.In, back.Out = s.Out, s.In
	for _, a := range []*Axis{&back.Y, &back.X} {
		a.In, a.Pad = a.Out(), 2*a.Dilation-a.Pad
	}
	run := back.forward()
	return func(dx, dy, w []float32) {
		transpose := transposed(w, s.In, s.Out, true)
		defer batchBuffers.put(transpose)
		run(dx, dy, *transpose, kernel.Finish{})
	}
}

// weightGradient sums, over the tiles, the gradient of the transformed filters, and transforms that back.
func (s winograd) weightGradient() Gradient {
	inputs, outputs, filters := s.table(kernel.Input), s.table(kernel.Output), s.filters()
	by := s.pairing()
	summed := summedTiles * by.terms
	rows, columns := split(s.In, blockChannels, 16), split(s.Out, blockChannels, 16)
	blocks, tiles := rows.count()*columns.count(), s.tiles()
	parts := split(tiles, max(4*summed, ceil(tiles, ceil(sumTasks, blocks))), summed)
	channels, outRows := grid(loop{rows.size, 1}), grid(loop{rows.size, columns.size})
	terms := grid(loop{summed, rows.size})
	return func(dw, x, dy []float32) {
		sumParts(dw, parts.count(), blocks, func(dw []float32, part, task int) {
			top, bottom := rows.bounds(task / columns.count())
			left, right := columns.bounds(task % columns.count())
			v, m := planes(summed, rows.size, by.tiles), planes(summed, columns.size, by.tiles)
			u := planes(rows.size, columns.size, kernel.NoPairs)
			defer tileBuffers.put(place(&v, &m, &u))
			v.N, m.N, u.N = bottom-top, right-left, right-left
			p := kernel.Product{OutRows: outRows, ARows: channels[:v.N], Factors: by.factors}
			first, last := parts.bounds(part)
			for i := first; i < last; i += summed {
				n := min(summed, last-i)
				kernel.Input.Expand(v, x[top:], inputs[36*i:][:36*n])
				kernel.Output.Expand(m, dy[left:], outputs[16*i:][:16*n])
				p.ACols = terms[:ceil(n, by.terms)]
				eachPlane(&p, &u, &v, &m, 0, i > first)
			}
			kernel.Filter.Contract(dw[left:], u, filters[9*top:9*bottom], kernel.Finish{})
		})
	}
}
