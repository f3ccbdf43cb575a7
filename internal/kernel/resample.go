package kernel

// MaxTaps is the most source pixels that one resampled pixel can draw on.
const MaxTaps = 8

// A Taps resamples one axis. Output i is the sum over t < Taps of
// Weights[i*MaxTaps+t] times source pixel First[i]+t. The weights of an output
// sum to 128, and those from Taps on are zero.
type Taps struct {
	First   []int32
	Weights []int16
	Taps    int
}

// Slice returns the filter for outputs from i up to j.
func (f Taps) Slice(i, j int) Taps {
	return Taps{f.First[i:j], f.Weights[i*MaxTaps : j*MaxTaps], f.Taps}
}

// BlendRows resamples src vertically, without rounding.
func BlendRows(dst []int16, src []uint8, width int, f Taps) {
	if !hasSIMD() || width < 32 {
		blendRows(dst, src, width, f)
		return
	}
	rows := len(f.First)
	end := (int(f.First[rows-1]) + f.Taps) * width
	blendRowsSIMD(dst[:rows*width], src[:end], width, f.First, f.Weights[:rows*MaxTaps], f.Taps)
}

func blendRows(dst []int16, src []uint8, width int, f Taps) {
	for y, first := range f.First {
		out := dst[y*width:][:width]
		clear(out)
		for t, w := range f.Weights[y*MaxTaps:][:f.Taps] {
			for x, v := range src[(int(first)+t)*width:][:width] {
				out[x] += w * int16(v)
			}
		}
	}
}

// BlendColumns resamples the output of [BlendRows] horizontally, and rounds
// (pixel - black) * gain to a byte. src needs MaxTaps spare values at its end.
func BlendColumns(dst []uint8, src []int16, rows, width int, f Taps, black, gain int) {
	n := len(f.First)
	if !hasSIMD() || n < 8 {
		blendColumns(dst, src, rows, width, f, black, gain)
		return
	}
	dst, src = dst[:rows*n], src[:rows*width+MaxTaps]
	blendColumnsSIMD(dst, src, rows, width, f.First, f.Weights[:n*MaxTaps], gain, bias(black, gain))
}

func blendColumns(dst []uint8, src []int16, rows, width int, f Taps, black, gain int) {
	for y := range rows {
		for x, first := range f.First {
			total := 0
			for t, v := range src[y*width+int(first):][:f.Taps] {
				total += int(v) * int(f.Weights[x*MaxTaps+t])
			}
			dst[y*len(f.First)+x] = uint8((total*gain + bias(black, gain)) >> 14)
		}
	}
}

// bias rounds, and takes off the black level, in the units of two passes: 128² = 2¹⁴ to a grey level.
func bias(black, gain int) int { return 1<<13 - black*gain<<14 }
