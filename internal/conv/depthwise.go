package conv

import (
	"slices"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// depthwise filters each channel alone. Its lists leave the padding out, so
// nothing is copied, and nothing is multiplied by zero.
type depthwise struct{ Shape }

// eachTap visits the offsets, in one image, of each output, input and weight that meet.
func (s Shape) eachTap(visit func(y, x, w int)) {
	width := s.X.Out()
	for i := range s.pixels() {
		for tap := range s.taps() {
			y := s.Y.Source(i/width*s.Y.Stride + tap/s.X.Size*s.Y.Dilation)
			x := s.X.Source(i%width*s.X.Stride + tap%s.X.Size*s.X.Dilation)
			if y >= 0 && x >= 0 {
				visit(i*s.In, (y*s.X.In+x)*s.In, tap*s.In)
			}
		}
	}
}

// lists sorts the taps under n heads. arrange gives a tap's head and its link.
func (s Shape) lists(n int, offset func(head int) int, arrange func(y, x, w int) (head, a, b int)) kernel.Lists {
	l := kernel.Lists{Heads: make([]kernel.Head, n), N: s.In}
	s.eachTap(func(y, x, w int) {
		head, _, _ := arrange(y, x, w)
		l.Heads[head].Count++
	})
	var total int32
	for i, h := range l.Heads {
		l.Heads[i] = kernel.Head{Out: int32(offset(i)), First: total}
		total += h.Count
	}
	l.Links = make([]kernel.Link, total)
	s.eachTap(func(y, x, w int) {
		head, a, b := arrange(y, x, w)
		h := &l.Heads[head]
		l.Links[h.First+h.Count] = kernel.Link{X: int32(a), W: int32(b)}
		h.Count++
	})
	return l
}

func (s Shape) pixelOffset(i int) int { return i * s.In }

// windows lists the inputs and weights of each output.
func (s Shape) windows() kernel.Lists {
	return s.lists(s.pixels(), s.pixelOffset, func(y, x, w int) (int, int, int) { return y / s.In, x, w })
}

// eachBand visits the images on all cores, a few of the lists at a time, so
// that what one strip of channels brings into the cache is there for the next.
func eachBand(l kernel.Lists, images int, visit func(l kernel.Lists, image int)) {
	bands := split(len(l.Heads), 1<<15/l.N, 1)
	parallel.For(images*bands.count(), func(i int) {
		band := l
		from, to := bands.bounds(i % bands.count())
		band.Heads = l.Heads[from:to]
		visit(band, i/bands.count())
	})
}

// weighing plans the sums of x w over the lists of each image.
func weighing(l kernel.Lists, images int) Plan {
	return func(y, x, w []float32, f kernel.Finish) {
		eachBand(l, images, func(l kernel.Lists, i int) {
			l.Weigh(y[i*len(y)/images:], x[i*len(x)/images:], w, f.From(i*len(y)/images, 0))
		})
	}
}

func (s depthwise) forward() Plan { return weighing(s.windows(), s.Images) }

func (s depthwise) inputGradient() Gradient {
	byInput := s.lists(s.Y.In*s.X.In, s.pixelOffset, func(y, x, w int) (int, int, int) { return x / s.In, y, w })
	run := weighing(byInput, s.Images)
	return func(dx, dy, w []float32) { run(dx, dy, w, kernel.Finish{}) }
}

// weightGradient has a list for each tap in each band of outputs.
func (s depthwise) weightGradient() Gradient {
	const band = 32 // pixels
	taps, bands := s.taps(), ceil(s.pixels(), band)
	l := s.lists(bands*taps, func(head int) int { return head % taps * s.In },
		func(y, x, w int) (int, int, int) { return y/s.In/band*taps + w/s.In, x, y })
	images := split(s.Images, ceil(s.Images, sumTasks/2), 1)
	return func(dw, x, dy []float32) {
		sumParts(dw, images.count(), 1, func(dw []float32, part, _ int) {
			clear(dw)
			for i, last := images.bounds(part); i < last; i++ {
				for heads := range slices.Chunk(l.Heads, taps) {
					some := kernel.Lists{Heads: heads, Links: l.Links, N: l.N}
					some.Weigh(dw, x[i*len(x)/s.Images:], dy[i*len(dy)/s.Images:], kernel.Finish{Addend: dw})
				}
			}
		})
	}
}

// MaxPool plans the largest input of each window, and its gradient, which goes
// to the first of equals. No window may lie wholly in the padding.
func (s Shape) MaxPool() (forward func(y, x []float32), backward func(dx, x, y, dy []float32)) {
	l, in, out := s.windows(), s.inputs()/s.Images, s.outputs()/s.Images
	tiling := func(a Axis) bool { return a.Pad == 0 && a.Dilation == 1 && a.Stride == a.Size && a.In%a.Size == 0 }
	add := !tiling(s.Y) || !tiling(s.X)
	forward = func(y, x []float32) {
		eachBand(l, s.Images, func(l kernel.Lists, i int) { l.Maximum(y[i*out:][:out], x[i*in:][:in]) })
	}
	backward = func(dx, x, y, dy []float32) {
		parallel.For(s.Images, func(i int) {
			if add {
				clear(dx[i*in:][:in])
			}
			l.Route(dx[i*in:][:in], x[i*in:][:in], y[i*out:][:out], dy[i*out:][:out], add)
		})
	}
	return forward, backward
}
