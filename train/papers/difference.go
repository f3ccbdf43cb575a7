package papers

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/striate/striate/train/experiment"
)

// A difference is that between two measurements, seed by seed.
type difference []float64

func minus(a, b []float64) (m difference) {
	for i := range min(len(a), len(b)) {
		m = append(m, a[i]-b[i])
	}
	return m
}

// gain is the accuracy that a has over b.
func gain(a, b experiment.Sample) difference { return minus(a.Of("accuracy"), b.Of("accuracy")) }

// significant reports whether the mean is above 0, by a one-sided t-test at 5%. One seed cannot show that.
func (m difference) significant() bool {
	if len(m) < 2 {
		return false
	}
	mean, deviation := stat.MeanStdDev(m, nil)
	n := float64(len(m))
	critical := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.95)
	return mean > critical*deviation/math.Sqrt(n)
}

func (m difference) sample() (s experiment.Sample) {
	for _, x := range m {
		s = append(s, experiment.Values{"": x})
	}
	return s
}

func (m difference) mean() float64            { return m.sample().Mean("") }
func (m difference) spread(places int) string { return m.sample().Spread("", places) }
