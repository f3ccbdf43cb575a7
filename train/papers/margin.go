package papers

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/striate/striate/train/experiment"
)

// A margin is a difference between two measurements, seed by seed.
type margin []float64

func over(a, b []float64) (m margin) {
	for i := range min(len(a), len(b)) {
		m = append(m, a[i]-b[i])
	}
	return m
}

// gain is the accuracy that a has over b.
func gain(a, b experiment.Sample) margin { return over(a.Of("accuracy"), b.Of("accuracy")) }

// clear reports whether the mean is above 0, by a one-sided t-test at 5%. One seed cannot show that.
func (m margin) clear() bool {
	if len(m) < 2 {
		return false
	}
	mean, deviation := stat.MeanStdDev(m, nil)
	return mean > distuv.StudentsT{Sigma: 1, Nu: float64(len(m) - 1)}.Quantile(0.95)*deviation/math.Sqrt(float64(len(m)))
}

func (m margin) sample() (s experiment.Sample) {
	for _, x := range m {
		s = append(s, experiment.Values{"": x})
	}
	return s
}

func (m margin) mean() float64            { return m.sample().Mean("") }
func (m margin) spread(places int) string { return m.sample().Spread("", places) }
