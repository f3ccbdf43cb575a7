package kernel

// A Finish turns the sum s in column j of an output into
//
//	s Scale[j] + Bias[j] + Addend, rectified if asked
//
// leaving out whatever is nil. Addend is laid out as the output, and may be it.
type Finish struct {
	Scale, Bias, Addend []float32
	Rectify             bool
}

// From returns the finish for the part of the output that starts at an offset, in column j.
func (f Finish) From(offset, j int) Finish {
	return Finish{from(f.Scale, j), from(f.Bias, j), from(f.Addend, offset), f.Rectify}
}

func from(x []float32, i int) []float32 {
	if x == nil {
		return nil
	}
	return x[i:]
}

// store finishes sums for the columns from j on, of the row at an offset.
func (f *Finish) store(out []float32, offset, j int, sums []float32) {
	for i, s := range sums {
		if f.Scale != nil {
			s *= f.Scale[j+i]
		}
		if f.Bias != nil {
			s += f.Bias[j+i]
		}
		if f.Addend != nil {
			s += f.Addend[offset+j+i]
		}
		if f.Rectify {
			s = max(s, 0)
		}
		out[offset+j+i] = s
	}
}
