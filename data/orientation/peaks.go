package orientation

import (
	"cmp"
	"slices"
)

// A Peak is one family of directions in a histogram.
type Peak struct {
	Angle float64 // degrees
	Share float64 // of the length, between the valleys on either side
}

const (
	depth = 0.7  // a valley must fall below this share of a peak's height to set it apart
	least = 0.03 // share of the length that a peak must hold
)

func peaks(histogram []float64) []Peak {
	at := func(bin int) float64 { return histogram[(bin+2*Bins)%Bins] }
	// dips reports whether there is a valley on the way to any higher ground.
	dips := func(top, step int) bool {
		for bin := top + step; bin != top+step*Bins; bin += step {
			if at(bin) > at(top) || at(bin) == at(top) && step < 0 { // of equals, the first is the top
				return false
			} else if at(bin) < depth*at(top) {
				return true
			}
		}
		return false
	}
	var tops []int
	for bin := range Bins {
		if dips(bin, -1) && dips(bin, 1) {
			tops = append(tops, bin)
		}
	}
	for len(tops) > 0 {
		found := make([]Peak, len(tops))
		for i, top := range tops {
			next := (i + 1) % len(tops)
			valley, end := top, top+(tops[next]-top+Bins-1)%Bins+1
			for bin := top; bin < end; bin++ {
				if at(bin) < at(valley) {
					valley = bin
				}
			}
			for bin := top; bin < end; bin++ {
				if bin <= valley {
					found[i].Share += at(bin)
				} else {
					found[next].Share += at(bin)
				}
			}
			found[i].Angle = summit(top, at)
		}
		byShare := func(a, b Peak) int { return cmp.Compare(b.Share, a.Share) }
		if smallest := slices.MaxFunc(found, byShare); smallest.Share < least {
			i := slices.Index(found, smallest)
			tops = slices.Delete(tops, i, i+1)
			continue
		}
		slices.SortStableFunc(found, byShare)
		return found
	}
	return nil
}

// summit is the centre of mass of the part of a peak that stands above its valleys.
func summit(top int, at func(bin int) float64) float64 {
	foot := depth * at(top)
	mass, moment := at(top)-foot, 0.0
	for _, step := range []int{-1, 1} {
		for bin := top + step; at(bin) > foot; bin += step {
			mass, moment = mass+at(bin)-foot, moment+(at(bin)-foot)*float64(bin-top)
		}
	}
	return hundredths(float64(top) + moment/mass)
}
