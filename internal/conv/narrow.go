package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// narrow serves layers with too few output channels to fill a register tile's
// vectors. It transposes the product, so that they are the tile's rows.
type narrow struct{ direct }

func (s narrow) pays() bool {
	return s.Groups == 1 && s.Y.Dilation == 1 && s.X.Dilation == 1 && 2*s.Out <= kernel.Lanes() && s.X.Out() > 3*kernel.Lanes()/2
}

// run is the floats in one row of a window.
func (s narrow) run() int { return s.X.Size * s.In }

// forward runs its vectors along a line of the output. For each line of the
// input it lays out the windows' rows as columns, so that a filter covers adjacent rows of them.
func (s narrow) forward() Plan {
	run, width, line, step := s.run(), s.X.Out(), s.X.Out()*s.Out, s.X.Stride*s.In
	height, inLine := s.Y.padded(), s.line()
	stride, bands := roundUp(width, 16)|16, even(s.Y.Out(), max(8, 1<<16/(run*width)), 1)
	outputs, terms, rows := grid([2]int{s.Out, 1}), grid([2]int{s.Y.Size * run, s.Out}), grid([2]int{s.Out, stride})
	// Whole blocks of eight are transposed. What that adds is overwritten, or never read.
	sumsSize, linesSize := 8*stride, (((bands.size-1)*s.Y.Stride+s.Y.Size)*run+8)*stride
	return func(y, x, w []float32, f kernel.Finish) {
		s.withPadding(x, func(x []float32) {
			parallel.For(s.Images*bands.count(), func(task int) {
				image := task / bands.count()
				top, bottom := bands.stretch(task % bands.count())
				room := tileRoom.get(linesSize + 4*sumsSize)
				defer tileRoom.put(room)
				part := func(i int) []float32 { return (*room)[linesSize+i*sumsSize:][:sumsSize] }
				finish := kernel.Sheet{X: part(1)[:line], A: tiled(part(2)[:line], f.Scale, 1, s.Out), B: tiled(part(3)[:line], f.Bias, 0, s.Out), N: line}
				if f.Rectify {
					finish.Act = kernel.ReLU
				}
				p := kernel.Product{Out: part(0), OutRows: rows, A: w, ARows: outputs, ACols: terms, BRow: stride, N: width}
				for row, done := top, 0; row < bottom; row++ {
					for ; done < (row-top)*s.Y.Stride+s.Y.Size; done++ {
						from, n, m := x[(image*height+top*s.Y.Stride+done)*inLine:], roundUp(width, 8), roundUp(run, 8)
						if len(from) < (n-1)*step+m {
							n, m = width, run
						}
						kernel.Transpose((*room)[done*run*stride:], from, n, m, stride, step)
					}
					p.B = (*room)[(row-top)*s.Y.Stride*run*stride:]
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
		if line[i] = constant; values != nil {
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
	n, images := s.Y.Size*run, even(s.Images, ceil(s.Images, sumTasks), 1)
	outputs, terms, rows := grid([2]int{s.Out, 1}), grid([2]int{s.Y.Out(), s.X.Out() * s.Out}), grid([2]int{s.Out, n})
	return func(dw, x, dy []float32) {
		s.withPadding(x, func(x []float32) {
			sumParts(dw, images.count(), 1, func(dw []float32, part, _ int) {
				room := panels.get(s.Out*n + s.Y.padded()*run)
				defer panels.put(room)
				clear(*room)
				p := kernel.Product{Out: *room, OutRows: rows, ARows: outputs, ACols: terms, B: (*room)[s.Out*n:], BRow: s.Y.Stride * run, N: n}
				p.Addend = p.Out
				for i, last := images.stretch(part); i < last; i++ {
					for column := range s.X.Out() {
						kernel.CopyRows(p.B, x[i*s.image()+column*s.X.Stride*s.In:], s.Y.padded(), s.run(), run, s.line())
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
