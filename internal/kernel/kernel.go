// Package kernel holds the single-threaded loops of the convolutional layers.
// Each has a plain Go body, which defines it and runs everywhere, and on amd64
// generated AVX2 and AVX-512 bodies that are tested against it. The build tag
// purego turns the assembly off.
//
// Channels are the last axis, and vectors run along it. Anything else about a
// layer's geometry is a table of offsets, counted in floats. The assembly trusts
// those tables, so whoever builds one must check the arrays against it.
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

// A body is one instruction set's assembly.
type body struct {
	name          string
	lanes, widest int // floats in a vector, and in a row of a register tile

	product   func(out, a, b *float32, outRows, aRows, aCols *int32, m, n, k, bRow int, scale, bias, addend *float32, rectify int)
	copyRows  func(dst, src *float32, rows, n, dstRow, srcRow int)
	transpose func(dst, src *float32, down, across, dstRow, srcRow int)
	weigh     func(out, x, w *float32, heads, links *int32, m, n int, scale, bias, addend *float32, rectify int)
	maximum   func(out, x *float32, heads, links *int32, m, n int)
	route     func(dx, x, y, dy *float32, heads, links *int32, m, n, add int)
	winners   func(out *int32, x, y *float32, heads, links *int32, m, n int)
	patches   func(out, x, gains *float32, corners *int32, count, step, rows, n, outRow, xRow int)
	expand    func(x, planes *float32, table *int32, tiles, n, row, plane, kind int)
	contract  func(out, planes *float32, table *int32, tiles, n, row, plane, kind int, scale, bias, addend *float32, rectify int)
	update    func(w, grad, m, v, rule *float32, n, adaptive int)
	converge  func(out, x, w *float32, heads, links *int32, m int)
	correlate func(dw, x, dy *float32, heads, links *int32, m int)

	affine, slope, sums, moments sheetBody
}

var (
	bodies []*body // that this processor runs, slowest first
	fast   *body   // in use; nil for plain Go
)

// EachBody calls f with each body in use in turn, plain Go first. It is for
// tests and benchmarks: nothing else may be running.
func EachBody(f func(name string)) {
	defer func(chosen *body) { fast = chosen }(fast)
	fast = nil
	f("Go")
	for _, fast = range bodies {
		f(fast.name)
	}
}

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

// at points to x[i], after checking that x has end elements. It is nil if x is.
func at(x []float32, i, end int) *float32 {
	if x == nil {
		return nil
	}
	_ = x[end-1]
	return &x[i]
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Lanes is the number of floats in a vector.
func Lanes() int {
	if fast == nil {
		return 4
	}
	return fast.lanes
}
