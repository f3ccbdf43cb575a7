package conv

import "github.com/striate/striate/internal/kernel"

// paired fills vectors that few output channels would leave half empty: it takes
// neighbouring pixels as the channels of one, under a wider filter.
type paired struct{ Shape }

func (s paired) pixelsARow() int {
	if s.Groups > 1 || s.X.Dilation > 1 || s.X.Stride >= s.X.Size {
		return 1
	}
	n := max(1, kernel.Lanes()/s.Out)
	for s.X.Out()%n != 0 {
		n--
	}
	return n
}

func (s paired) wide() direct {
	n := s.pixelsARow()
	s.X.Size, s.X.Stride, s.Out = s.X.Size+(n-1)*s.X.Stride, n*s.X.Stride, n*s.Out
	return direct(s)
}

// places returns where each weight stands in the wide filter, for each pixel in turn.
func (s paired) places() []int32 {
	wide := s.wide()
	line := s.In * wide.Out
	return grid([2]int{s.pixelsARow(), s.X.Stride*line + s.Out},
		[2]int{s.Y.Size, wide.X.Size * line}, [2]int{s.X.Size * s.In, wide.Out}, [2]int{s.Out, 1})
}

func (s paired) forward() Plan {
	wide, places := s.wide(), s.places()
	run := wide.forward()
	return func(y, x, w []float32, f kernel.Finish) {
		room := tileRoom.get(2*wide.Out + wide.weights())
		defer tileRoom.put(room)
		clear(*room)
		for i, place := range places {
			(*room)[place] = w[i%len(w)]
		}
		repeated := func(to, values []float32) []float32 {
			if values == nil {
				return nil
			}
			kernel.CopyRows(to, values, wide.Out/s.Out, s.Out, s.Out, 0)
			return to
		}
		rest := (*room)[wide.weights():]
		f.Scale, f.Bias = repeated(rest, f.Scale), repeated(rest[wide.Out:], f.Bias)
		run(y, x, *room, f)
	}
}

func (s paired) inputGradient() Gradient { return direct(s).inputGradient() }

func (s paired) weightGradient() Gradient {
	wide, places := s.wide(), s.places()
	run := wide.weightGradient()
	return func(dw, x, dy []float32) {
		room := tileRoom.get(wide.weights())
		defer tileRoom.put(room)
		run(*room, x, dy)
		clear(dw)
		for i, place := range places {
			dw[i%len(dw)] += (*room)[place]
		}
	}
}
