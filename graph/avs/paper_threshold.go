package avs

import (
	"math"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
)

// candidates are the thresholds that are tried, in grey levels (ours).
var candidates = []uint8{0, 1, 3, 6, 10, 16, 24, 36, 54}

// Calibrate chooses the on-off threshold, if that is left to the data. It takes
// the one at which the classes differ most in a wired detector's
// answers, on a sample of d. So no model has to be trained for each candidate.
func (m *Paper) Calibrate(d data.Dataset) error {
	if m.Settings.Threshold >= 0 {
		return nil
	}
	d = data.Sample(d, 256)
	votes := make([][][orientations]float64, d.Len()) // [image][candidate]
	err := parallel.Try(d.Len(), func(i int) error {
		img, err := d.Image(i)
		if err != nil {
			return err
		}
		scanner := scanners.Get().(*retina.Scanner)
		defer scanners.Put(scanner)
		if img, err = m.mended(scanner, img); err != nil {
			return data.Blame(d.Label(i).Name, err)
		}
		for _, threshold := range candidates {
			votes[i] = append(votes[i], wiredVotes(scanner, img, threshold))
		}
		return nil
	})
	if err != nil {
		return err
	}
	scores := make([]float64, len(candidates))
	for t := range scores {
		scores[t] = varianceBetween(d, func(i int) [orientations]float64 { return votes[i][t] })
	}
	// The least that is about as good as any: a higher one hides faint edges, which a small sample may lack.
	const nearly = 0.96
	least := slices.IndexFunc(scores, func(s float64) bool { return s >= nearly*slices.Max(scores) })
	m.Settings.Threshold = int(candidates[least])
	return nil
}

// wiredVotes is the cone AND, scaled to unit length about its mean, for somas
// that fire when both neighbours on their axis are like the centre.
func wiredVotes(scanner *retina.Scanner, img *data.Image, threshold uint8) (votes [orientations]float64) {
	for c := range img.Channels {
		var counts [layers.Codes]uint32
		scanner.Count(counts[:], retina.Channel(img, c), retina.Fixed(threshold), 1, false)
		for o := range votes {
			pooled, axis := uint32(1), 1<<o|1<<(o+4) // the bits of two opposite neighbours
			for code := axis; code < layers.Codes; code = (code + 1) | axis {
				pooled += counts[code]
			}
			votes[o] += math.Log(float64(pooled))
		}
	}
	mean, length := (votes[0]+votes[1]+votes[2]+votes[3])/orientations, 1e-9
	for _, v := range votes {
		length = math.Hypot(length, v-mean)
	}
	for o := range votes {
		votes[o] = (votes[o] - mean) / length
	}
	return votes
}

// varianceBetween is the variance of x between the classes of d.
func varianceBetween(d data.Dataset, x func(i int) [orientations]float64) (variance float64) {
	sums, sizes := make([][orientations]float64, len(d.Classes())+1), make([]float64, len(d.Classes())+1)
	var all [orientations]float64
	for i := range d.Len() {
		class := d.Label(i).Class + 1
		sizes[class]++
		for o, v := range x(i) {
			sums[class][o] += v
			all[o] += v
		}
	}
	for class, sum := range sums {
		for o := 0; sizes[class] > 0 && o < orientations; o++ {
			variance += sizes[class] * math.Pow(sum[o]/sizes[class]-all[o]/float64(d.Len()), 2)
		}
	}
	return variance
}
