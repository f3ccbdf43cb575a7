package conv

import (
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// Branches is the plan of a dendritic convolution, whose Out channels are branches:
//
//	z = product over the window of sigmoid(slope x + bias)
//
// Slopes and biases are [Out, rows, columns, In]. Vectors run along the pixels of a band of output
// rows, and no synapse's output is stored: the gradient computes each again. A plan serves one
// caller at a time.
type Branches struct {
	Shape
	bands    partition // of the output's rows
	planes   []plane   // that a band's inputs are copied to
	height   int       // of each plane, in rows as wide as the output
	inputAt  []int     // where each input of the band's first window lies in the planes
	branches []branch
}

// A plane holds one channel's pixels under one column of the window, for every Stride-th row from
// a first. Each synapse then reads its inputs for the whole band from one unbroken run.
type plane struct {
	firstRow int     // of the padded image
	columns  []int32 // offsets in a row of the image; -1 for a zero
}

// A branch is those of a row of weights that matter.
type branch struct {
	kernel.Branch
	weights []int // the index of each synapse's
	dead    bool  // z is 0
}

const (
	bandPixels = 512     // keeps a branch's runs in the first-level cache
	leastWork  = 1 << 19 // synapses evaluated in a task
	saturated  = 17      // a bias past which a sigmoid is 0 or 1, to float32's precision
)

// Branches plans a dendritic convolution.
func (s Shape) Branches() *Branches {
	s = s.joined()
	p := &Branches{Shape: s, bands: split(s.Y.Out(), ceil(bandPixels, s.X.Out()), 1), branches: make([]branch, s.Out)}
	p.height = p.bands.size + (s.Y.reach()-1)/s.Y.Stride
	for row := range s.Y.Size {
		down := row * s.Y.Dilation
		first := slices.IndexFunc(p.planes, func(l plane) bool { return l.firstRow == down%s.Y.Stride })
		if first < 0 {
			first = len(p.planes)
			p.addPlanes(down % s.Y.Stride)
		}
		for i := range s.X.Size * s.In {
			p.inputAt = append(p.inputAt, ((first+i)*p.height+down/s.Y.Stride)*s.X.Out())
		}
	}
	return p
}

// joined lays small images end to end if the window is one pixel, so that they fill the vectors.
func (s Shape) joined() Shape {
	if s.taps() > 1 || s.Y.Stride*s.X.Stride > 1 || s.Y.Pad+s.X.Pad > 0 || s.pixels() > bandPixels {
		return s
	}
	together := bandPixels / s.pixels()
	for s.Images%together != 0 {
		together--
	}
	s.Images, s.Y.In, s.X.In = s.Images/together, 1, together*s.pixels()
	return s
}

func (p *Branches) addPlanes(firstRow int) {
	for i := range p.X.Size * p.In {
		columns := make([]int32, p.X.Out())
		for j := range columns {
			columns[j] = -1
			if source := p.X.Source(j*p.X.Stride + i/p.In*p.X.Dilation); source >= 0 {
				columns[j] = int32(source*p.In + i%p.In)
			}
		}
		p.planes = append(p.planes, plane{firstRow, columns})
	}
}

// load takes the weights. It leaves out what pruning has made constant, which so costs nothing.
func (p *Branches) load(slopes, biases []float32) {
	for b := range p.branches {
		br := &p.branches[b]
		br.Reset()
		br.weights, br.dead = br.weights[:0], false
		for input, at := range p.inputAt {
			switch i := b*len(p.inputAt) + input; {
			case slopes[i] == 0 && biases[i] > saturated:
			case slopes[i] == 0 && biases[i] < -saturated:
				br.dead = true
			default:
				br.Add(at, slopes[i], biases[i])
				br.weights = append(br.weights, i)
			}
		}
	}
}

// A band is some rows of one image's output.
type band struct {
	image, top  int
	pixels, run int // run is pixels, rounded up to whole vectors
	output      int // the offset of its first
}

func (p *Branches) band(image, i int) band {
	top, bottom := p.bands.bounds(i)
	pixels := (bottom - top) * p.X.Out()
	output := (image*p.pixels() + top*p.X.Out()) * p.Out
	return band{image: image, top: top, pixels: pixels, run: roundUp(pixels, kernel.BranchStep), output: output}
}

// room is the most floats in a band's planes, and in its outputs.
func (p *Branches) room() (planes, outputs int) {
	return roundUp(len(p.planes)*p.height*p.X.Out(), kernel.BranchStep) + kernel.BranchStep,
		p.band(0, 0).run * p.Out
}

// eachRow visits the rows of a band's planes that lie in the image, each with that row of x.
func (p *Branches) eachRow(b band, planes, x []float32, visit func(row, pixels []float32, columns []int32)) {
	width := p.X.In * p.In
	for i, l := range p.planes {
		for r := range p.height {
			padded := (b.top+r)*p.Y.Stride + l.firstRow
			if source := p.Y.Source(padded); source >= 0 {
				row := planes[(i*p.height+r)*len(l.columns):]
				visit(row, x[(b.image*p.Y.In+source)*width:][:width], l.columns)
			}
		}
	}
}

// gather fills a band's planes, and returns their largest magnitude.
func (p *Branches) gather(b band, planes, x []float32) (reach float32) {
	clear(planes)
	p.eachRow(b, planes, x, func(row, pixels []float32, columns []int32) {
		row = row[:len(columns)]
		for j, from := range columns {
			if uint(from) < uint(len(pixels)) {
				row[j] = pixels[from]
			}
		}
	})
	return max(vek32.Max(planes), -vek32.Min(planes))
}

// scatter is the transpose of gather: it adds the planes to dx.
func (p *Branches) scatter(b band, planes, dx []float32) {
	p.eachRow(b, planes, dx, func(row, pixels []float32, columns []int32) {
		row = row[:len(columns)]
		for j, to := range columns {
			if uint(to) < uint(len(pixels)) {
				pixels[to] += row[j]
			}
		}
	})
}

// Forward computes z, [Images, rows, columns, Out].
func (p *Branches) Forward(z, x, slopes, biases []float32) {
	p.load(slopes, biases)
	planesSize, outputsSize := p.room()
	parallel.For(p.Images*p.bands.count(), func(task int) {
		room := tileBuffers.get(planesSize + outputsSize)
		defer tileBuffers.put(room)
		planes, products := (*room)[:planesSize], (*room)[planesSize:]
		b := p.band(task/p.bands.count(), task%p.bands.count())
		reach := p.gather(b, planes, x)
		for i := range p.branches {
			if run := products[i*b.run:][:b.run]; p.branches[i].dead {
				clear(run)
			} else {
				p.branches[i].Product(run, planes, reach)
			}
		}
		kernel.Transpose(z[b.output:], products, p.Out, b.pixels, p.Out, b.run)
	})
}

// Backward computes dx, and in dWeights the gradients of the slopes and then of the biases.
func (p *Branches) Backward(dx, dWeights, x, slopes, biases, z, dz []float32) {
	p.load(slopes, biases)
	planesSize, outputsSize := p.room()
	perBranch := 2 * kernel.Lanes() * len(p.inputAt) // partial sums
	// Bands overlap in dx, so a task takes whole images.
	tasks := split(p.Images, max(ceil(p.Images, sumTasks), ceil(leastWork, p.pixels()*p.weights())), 1)
	sumParts(dWeights, tasks.count(), 1, func(dWeights []float32, task, _ int) {
		room := tileBuffers.get(2*planesSize + 2*outputsSize + p.Out*perBranch)
		defer tileBuffers.put(room)
		rest := *room
		take := func(n int) (taken []float32) {
			taken, rest = rest[:n], rest[n:]
			return taken
		}
		planes, dPlanes := take(planesSize), take(planesSize)
		byPixel, byBranch, sums := take(outputsSize), take(outputsSize), take(p.Out*perBranch)

		first, last := tasks.bounds(task)
		clear(sums)
		clear(dx[first*p.inputs()/p.Images : last*p.inputs()/p.Images])
		for i := first * p.bands.count(); i < last*p.bands.count(); i++ {
			b := p.band(i/p.bands.count(), i%p.bands.count())
			n := b.pixels * p.Out
			kernel.Multiply(byPixel[:n], z[b.output:], dz[b.output:]) // the gradient of log z
			clear(byPixel[n:])
			kernel.Transpose(byBranch, byPixel, b.run, p.Out, b.run, p.Out)
			reach := p.gather(b, planes, x)
			clear(dPlanes)
			for j := range p.branches {
				if !p.branches[j].dead {
					dLog, scratch := byBranch[j*b.run:][:b.run], byPixel
					p.branches[j].Gradient(sums[j*perBranch:], dPlanes, planes, dLog, scratch, reach)
				}
			}
			p.scatter(b, dPlanes, dx)
		}
		p.total(dWeights, sums)
	})
}

// total adds up the lanes of the kernel's sums.
func (p *Branches) total(dWeights, sums []float32) {
	clear(dWeights)
	lanes := kernel.Lanes()
	dSlopes, dBiases := dWeights[:p.weights()], dWeights[p.weights():]
	for b := range p.branches {
		for s, i := range p.branches[b].weights {
			pair := sums[(b*len(p.inputAt)+s)*2*lanes:][:2*lanes]
			var dSlope, dBias float32
			for lane := range lanes {
				dSlope += pair[lane]
				dBias += pair[lanes+lane]
			}
			dSlopes[i], dBiases[i] = dSlope, dBias
		}
	}
}
