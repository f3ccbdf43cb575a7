package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// direct computes a convolution as a matrix product that reads its windows from
// the padded images, where they lie.
type direct struct{ Shape }

// line and image are the floats in a padded row, and in a padded image.
func (s direct) line() int  { return s.X.padded() * s.In }
func (s direct) image() int { return s.Y.padded() * s.line() }

// corners are the offsets of the windows in some padded images.
func (s direct) corners(images int) []int32 {
	down, across := loop{s.Y.Out(), s.Y.Stride * s.line()}, loop{s.X.Out(), s.X.Stride * s.In}
	return grid(loop{images, s.image()}, down, across)
}

// window is the offset from its corner of each input to a window, in the first group.
func (s direct) window() []int32 {
	down, across := loop{s.Y.Size, s.Y.Dilation * s.line()}, loop{s.X.Size, s.X.Dilation * s.In}
	return grid(down, across, loop{s.In / s.Groups, 1})
}

// eachRun visits the stretches of image i, and of its padded copy, that hold the same pixels.
func (s direct) eachRun(padded, x []float32, i int, visit func(padded, x []float32)) {
	for y := range s.Y.padded() {
		from := s.Y.Source(y)
		if from < 0 {
			continue
		}
		line, row := padded[y*s.line():], x[(i*s.Y.In+from)*s.X.In*s.In:][:s.X.In*s.In]
		visit(line[s.X.Pad*s.In:][:len(row)], row)
		for j := 0; s.X.Wrap && j < s.X.Pad; j++ {
			for _, column := range [2]int{j, s.X.padded() - 1 - j} {
				visit(line[column*s.In:][:s.In], row[s.X.Source(column)*s.In:][:s.In])
			}
		}
	}
}

// withPadding lends a padded copy of x, or x itself if there is no padding.
func (s direct) withPadding(x []float32, use func(padded []float32)) {
	if s.Y.Pad == 0 && s.X.Pad == 0 {
		use(x)
		return
	}
	buffer := batchBuffers.get(s.Images * s.image())
	defer batchBuffers.put(buffer)
	parallel.For(s.Images, func(i int) {
		padded := (*buffer)[i*s.image():][:s.image()]
		clear(padded)
		s.eachRun(padded, x, i, func(padded, x []float32) { copy(padded, x) })
	})
	use(*buffer)
}

func (s direct) forward() Plan {
	corners, window, rows := s.corners(s.Images), s.window(), grid(loop{s.Images * s.pixels(), s.Out})
	in, out := s.In/s.Groups, s.Out/s.Groups
	return func(y, x, w []float32, f kernel.Finish) {
		s.withPadding(x, func(x []float32) {
			for g := range s.Groups {
				multiply(kernel.Product{
					Out: y[g*out:], OutRows: rows, A: x[g*in:], ARows: corners, ACols: window,
					B: w[g*out:], BRow: s.Out, N: out, Factors: s.factors(), Finish: f.From(g*out, g*out),
				})
			}
		})
	}
}

func (s direct) weightGradient() Gradient {
	corners, window := s.corners(s.Images), s.window()
	rows := grid(loop{len(window), s.Out})
	return func(dw, x, dy []float32) {
		s.withPadding(x, func(x []float32) {
			reduce(kernel.Product{
				Out: dw, OutRows: rows, A: x, ARows: window, ACols: corners,
				B: dy, BRow: s.Out, N: s.Out / s.Groups, Factors: s.factors(),
			}, s.Groups, s.In/s.Groups)
		})
	}
}

// inputGradient adds dy wᵀ to the windows, a run of adjacent inputs at a time.
// Windows overlap, so a task takes whole images.
func (s direct) inputGradient() Gradient {
	in, out := s.In/s.Groups, s.Out/s.Groups
	run := in
	if s.Groups == 1 && s.X.Dilation == 1 {
		run *= s.X.Size
	}
	if s.taps() == 1 && s.Groups == 1 && s.Y.Pad+s.X.Pad == 0 {
		return s.pointGradient()
	}
	images := split(s.Images, blockRows/s.pixels(), 1)
	corners, window := s.corners(images.size), s.window()
	rows, terms := grid(loop{len(corners), s.Out}), grid(loop{out, 1})
	if s.In%kernel.Lanes() != 0 {
		// A load that overlaps part of a recent store must wait for it, so go down the columns.
		down := func(image, row, column int) []int32 {
			return grid(loop{images.size, image}, loop{s.X.Out(), column}, loop{s.Y.Out(), row})
		}
		corners = down(s.image(), s.Y.Stride*s.line(), s.X.Stride*s.In)
		rows = down(s.pixels()*s.Out, s.X.Out()*s.Out, s.Out)
	}
	return func(dx, dy, w []float32) {
		transpose := transposed(w, run, s.Out, false)
		defer batchBuffers.put(transpose)
		parallel.For(images.count(), func(task int) {
			first, last := images.bounds(task)
			buffer := tileBuffers.get((last - first) * s.image())
			defer tileBuffers.put(buffer)
			clear(*buffer)
			bands := split((last-first)*s.pixels(), blockRows, tileRows)
			for band := range bands.count() {
				top, bottom := bands.bounds(band)
				for i := range len(window) / run * s.Groups {
					tap, g := i/s.Groups*run, i%s.Groups
					sums := (*buffer)[int(window[tap])+g*in:]
					blocked(&kernel.Product{
						Out: sums, OutRows: corners, A: dy[first*s.pixels()*s.Out+g*out:], ARows: rows, ACols: terms,
						B: (*transpose)[tap*s.Out+g*out*run:], BRow: run, Factors: s.factors(),
						Finish: kernel.Finish{Addend: sums},
					}, top, bottom, 0, run, 0, out)
				}
			}
			clear(dx[first*len(dx)/s.Images : last*len(dx)/s.Images])
			for i := first; i < last; i++ {
				padded := (*buffer)[(i-first)*s.image():]
				s.eachRun(padded, dx, i, func(padded, dx []float32) { kernel.Add(dx, dx, padded) })
			}
		})
	}
}

// pointGradient is inputGradient for windows of one pixel, which cannot overlap.
func (s direct) pointGradient() Gradient {
	corners, terms := s.corners(s.Images), grid(loop{s.Out, 1})
	if n := len(corners); n <= 64 && n*s.In == s.inputs() && s.factors() == kernel.Exact {
		// With so few rows, it is cheaper to transpose dy and dx than w: dxᵀ = w dyᵀ.
		run := Dense(s.In, s.Out, n).Forward()
		return func(dx, dy, w []float32) {
			transpose, buffer := transposed(dy, n, s.Out, false), partBuffers.get(len(dx))
			defer batchBuffers.put(transpose)
			defer partBuffers.put(buffer)
			run(*buffer, w, *transpose, kernel.Finish{})
			kernel.Transpose(dx, *buffer, s.In, n, s.In, n)
		}
	}
	rows := grid(loop{len(corners), s.Out})
	return func(dx, dy, w []float32) {
		if len(corners)*s.In < len(dx) {
			parallel.For(s.Images, func(i int) { clear(dx[i*s.image():][:s.image()]) })
		}
		transpose := transposed(w, s.In, s.Out, false)
		defer batchBuffers.put(transpose)
		multiply(kernel.Product{
			Out: dx, OutRows: corners, A: dy, ARows: rows, ACols: terms,
			B: *transpose, BRow: s.In, N: s.In, Factors: s.factors(),
		})
	}
}
