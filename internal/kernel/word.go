package kernel

import (
	"encoding/binary"
	"math/bits"
)

// A word is eight pixels, the first in its lowest byte, on which ordinary
// arithmetic works at once as long as nothing carries from byte to byte.
type word uint64

const (
	ones word = 0x0101010101010101
	tops      = 0x80 * ones
)

// load takes zeros for what lies past the end of pix.
func load(pix []uint8) word {
	if len(pix) >= 8 {
		return word(binary.LittleEndian.Uint64(pix))
	}
	var padded [8]uint8
	copy(padded[:], pix)
	return word(binary.LittleEndian.Uint64(padded[:]))
}

// store writes as many pixels as there is room for.
func (a word) store(pix []uint8) {
	if len(pix) >= 8 {
		binary.LittleEndian.PutUint64(pix, uint64(a))
		return
	}
	for i := range pix {
		pix[i] = uint8(a >> (8 * i))
	}
}

// above is 0x80 where a > b: that is the top bit of the mean of a and 255 - b.
func (a word) above(b word) word { return (a&^b + ^(a^b)&^ones>>1) & tops }

func (a word) max(b word) word {
	greater := a.above(b)
	return b ^ (a^b)&(greater<<1-greater>>7)
}

// distance is |a - b|.
func (a word) distance(b word) word {
	high := a.max(b)
	return high - (a ^ b ^ high)
}

// extremes is 0x80 where a is 0 or 255, which is where no two adjacent bits differ.
func (a word) extremes() word { return ^((a^a>>1)&^tops + ^tops) & tops }

// AppendExtremes appends each i in [from, to) at which pix is 0 or 255.
func AppendExtremes(found []int, pix []uint8, from, to int) []int {
	for i := from; i < to; i += 8 {
		for todo := load(pix[i:]).extremes(); todo != 0; todo &= todo - 1 {
			if at := i + bits.TrailingZeros64(uint64(todo))/8; at < to {
				found = append(found, at)
			}
		}
	}
	return found
}
