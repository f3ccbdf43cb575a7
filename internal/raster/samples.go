package raster

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A Kind says how a sample's bits make a number.
type Kind int

// The kinds, in the order of TIFF's SampleFormat.
const (
	Unsigned Kind = iota
	Signed
	Float
)

// A Type is a kind of number, held in 1, 2, 4 or 8 bytes.
type Type struct {
	Kind Kind
	Bits int // 8 to 16, 32 or 64. Those that do not fill their bytes are the low ones.
}

// The usual types.
var (
	Uint8   = Type{Unsigned, 8}
	Uint16  = Type{Unsigned, 16}
	Float32 = Type{Float, 32}
)

// Size is the number of bytes to a sample.
func (t Type) Size() int { return (t.Bits + 7) / 8 }

// view returns the same memory as another type of number.
func view[To, From any](s []From) []To {
	size := uintptr(len(s)) * unsafe.Sizeof(*new(From))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size/unsafe.Sizeof(*new(To)))
}

// decode fills dst with the first samples of pix.
func decode[T float32 | float64](dst []T, pix []byte, t Type) {
	switch (Type{t.Kind, 8 * t.Size()}) {
	case Uint8:
		convert(dst, pix)
	case Uint16:
		convert(dst, view[uint16](pix))
	case Float32:
		convert(dst, view[float32](pix))
	case Type{Float, 64}:
		convert(dst, view[float64](pix))
	case Type{Unsigned, 32}:
		convert(dst, view[uint32](pix))
	case Type{Unsigned, 64}:
		convert(dst, view[uint64](pix))
	case Type{Signed, 8}:
		convert(dst, view[int8](pix))
	case Type{Signed, 16}:
		convert(dst, view[int16](pix))
	case Type{Signed, 32}:
		convert(dst, view[int32](pix))
	case Type{Signed, 64}:
		convert(dst, view[int64](pix))
	}
}

type number interface {
	uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32 | int64 | float32 | float64
}

// convert goes four at a time, as counting would cost as much as converting.
func convert[To, From number](dst []To, src []From) {
	for src = src[:len(dst)]; len(dst) >= 4 && len(src) >= 4; dst, src = dst[4:], src[4:] {
		dst[0], dst[1], dst[2], dst[3] = To(src[0]), To(src[1]), To(src[2]), To(src[3])
	}
	for i, v := range src {
		dst[i] = To(v)
	}
}

// Stride copies samples of size bytes until dst is full, stepping by so many samples in each.
func Stride(dst []byte, dstStep int, src []byte, srcStep, size int) {
	switch {
	case dstStep == 1 && srcStep == 1:
		copy(dst, src)
	case size == 1:
		stride(dst, dstStep, src, srcStep)
	case size == 2:
		stride(view[uint16](dst), dstStep, view[uint16](src), srcStep)
	case size == 4:
		stride(view[uint32](dst), dstStep, view[uint32](src), srcStep)
	default:
		stride(view[uint64](dst), dstStep, view[uint64](src), srcStep)
	}
}

func stride[T any](dst []T, dstStep int, src []T, srcStep int) {
	for to, from := 0, 0; to < len(dst); to, from = to+dstStep, from+srcStep {
		dst[to] = src[from]
	}
}

// BigEndianMachine is the byte order of this machine.
var BigEndianMachine = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// ToNative puts samples of size bytes into the machine's byte order.
func ToNative(pix []byte, size int, bigEndian bool) {
	if bigEndian == BigEndianMachine {
		return
	}
	switch size {
	case 2:
		for i, words := 0, view[uint16](pix); i < len(words); i++ {
			words[i] = bits.ReverseBytes16(words[i])
		}
	case 4:
		for i, words := 0, view[uint32](pix); i < len(words); i++ {
			words[i] = bits.ReverseBytes32(words[i])
		}
	case 8:
		for i, words := 0, view[uint64](pix); i < len(words); i++ {
			words[i] = bits.ReverseBytes64(words[i])
		}
	}
}

// Accumulate undoes differencing: to each sample of size bytes it adds the one that is step samples before.
func Accumulate(row []byte, size, step int) {
	switch size {
	case 1:
		accumulate(row, step)
	case 2:
		accumulate(view[uint16](row), step)
	case 4:
		accumulate(view[uint32](row), step)
	default:
		accumulate(view[uint64](row), step)
	}
}

func accumulate[T number](row []T, step int) {
	for i := step; i < len(row); i++ {
		row[i] += row[i-step]
	}
}

// Unpack returns sample i of a row in which each takes the given number of
// bits, from 1 to 16, most significant first.
func Unpack(row []byte, i, bits int) int {
	start, end := i*bits, (i+1)*bits
	v := 0
	for _, b := range row[start/8 : (end+7)/8] {
		v = v<<8 | int(b)
	}
	return v >> (-end & 7) & (1<<bits - 1)
}
