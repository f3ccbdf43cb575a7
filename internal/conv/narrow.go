package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// narrow serves layers with too few output channels to fill a register tile's
// vectors. It transposes the product, so that they are the tile's rows.
type narrow struct{ direct }

func (s narrow) pays() bool {
	plain := s.Groups == 1 && s.Y.Dilation == 1 && s.X.Dilation == 1
	return plain && s.Out <= min(8, 3*kernel.Lanes()/4) && s.X.Out() > 3*kernel.Lanes()/2
}

// run is the floats in one row of a window.
func (s narrow) run() int { return s.X.Size * s.In }

// forward runs its vectors along a line of the output. For each line of the
// input it lays out the windows' rows as columns, so that a filter covers adjacent rows of them.
func (s narrow) forward() Plan {
	run, width, line, step := s.run(), s.X.Out(), s.X.Out()*s.Out, s.X.Stride*s.In
	height, inLine := s.Y.padded(), s.line()
	stride := roundUp(width, 16) | 16 // an odd number of cache lines, so that rows fall in different sets
	bands := split(s.Y.Out(), max(8, 1<<16/(run*width)), 1)
	outputs, terms, rows := grid(loop{s.Out, 1}), grid(loop{s.Y.Size * run, s.Out}), grid(loop{s.Out, stride})
	// Whole blocks of eight are transposed. What that adds is overwritten, or never read.
	sumsSize, linesSize := 8*stride, (((bands.size-1)*s.Y.Stride+s.Y.Size)*run+8)*stride
	return func(y, x, w []float32, f kernel.Finish) {
		s.withPadding(x, func(x []float32) {
			parallel.For(s.Images*bands.count(), func(task int) {
				image := task / bands.count()
				top, bottom := bands.bounds(task % bands.count())
				buffer := tileBuffers.get(linesSize + 4*sumsSize)
				defer tileBuffers.put(buffer)
				part := func(i int) []float32 { return (*buffer)[linesSize+i*sumsSize:][:sumsSize] }
				finish := kernel.Rows{X: part(1)[:line], N: line}
				finish.A = tiled(part(2)[:line], f.Scale, 1, s.Out)
				finish.B = tiled(part(3)[:line], f.Bias, 0, s.Out)
				if f.Rectify {
					finish.Act = kernel.ReLU
				}
				p := kernel.Product{
					Out: part(0), OutRows: rows, A: w, ARows: outputs, ACols: terms,
					BRow: stride, N: width,
				}
				for row, done := top, 0; row < bottom; row++ {
					for ; done < (row-top)*s.Y.Stride+s.Y.Size; done++ {
						from := x[(image*height+top*s.Y.Stride+done)*inLine:]
						n, m := roundUp(width, 8), roundUp(run, 8)
						if len(from) < (n-1)*step+m {
							n, m = width, run
						}
						kernel.Transpose((*buffer)[done*run*stride:], from, n, m, stride, step)
					}
					p.B = (*buffer)[(row-top)*s.Y.Stride*run*stride:]
					p.Run()
					kernel.Transpose(part(1), p.Out, 8, roundUp(width, 8), s.Out, stride)
					offset := (image*bands.n + row) * line
					finish.Y = f.From(offset, 0).Addend
					finish.Affine(y[offset:])
				}
			})
		})
	}
}

// tiled fills line with copies of n values, or with a constant if there are none.
func tiled(line, values []float32, constant float32, n int) []float32 {
	for i := range n {
		line[i] = constant
		if values != nil {
			line[i] = values[i]
		}
	}
	kernel.CopyRows(line, line, len(line)/n, n, n, 0)
	return line
}

// weightGradient runs its vectors along a window. It stacks the rows that one
// column of windows covers, so that each window is adjacent floats.
func (s narrow) weightGradient() Gradient {
	run := roundUp(s.run(), kernel.Lanes())
	if 4*run*max(s.Out, 4) > 5*s.run()*kernel.Lanes() { // more is wasted on padding than is saved
		return s.direct.weightGradient()
	}
	n, images := s.Y.Size*run, split(s.Images, ceil(s.Images, sumTasks), 1)
	outputs, terms, rows := grid(loop{s.Out, 1}), grid(loop{s.Y.Out(), s.X.Out() * s.Out}), grid(loop{s.Out, n})
	return func(dw, x, dy []float32) {
		s.withPadding(x, func(x []float32) {
			sumParts(dw, images.count(), 1, func(dw []float32, part, _ int) {
				buffer := panels.get(s.Out*n + s.Y.padded()*run)
				defer panels.put(buffer)
				clear(*buffer)
				p := kernel.Product{
					Out: *buffer, OutRows: rows, ARows: outputs, ACols: terms,
					B: (*buffer)[s.Out*n:], BRow: s.Y.Stride * run, N: n,
				}
				p.Addend = p.Out
				for i, last := images.bounds(part); i < last; i++ {
					for column := range s.X.Out() {
						corner := i*s.image() + column*s.X.Stride*s.In
						kernel.CopyRows(p.B, x[corner:], s.Y.padded(), s.run(), run, s.line())
						p.A = dy[(i*s.pixels()+column)*s.Out:]
						p.Run()
					}
				}
				for row := range s.Y.Size {
					kernel.Transpose(dw[row*s.run()*s.Out:], p.Out[row*run:], s.Out, s.run(), s.Out, n)
				}
			})
		})
	}
}
