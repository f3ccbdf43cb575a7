package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op"
)

// Readout says what a model's outputs mean.
type Readout int

const (
	// Logits is one score a class.
	Logits Readout = iota
	// Axis is four numbers: a vector along (cos 2θ, sin 2θ), the logit that
	// there is an orientation at all, and the logit that θ is then within
	// [Tolerance] of it. In training, more vectors may follow: the guesses of parts
	// of the model, which would otherwise learn only once they were listened to.
	Axis
)

// A Loss measures how far a classifier's probabilities p are from the right class c.
type Loss string

const (
	// CrossEntropy is -log p[c]. The empty Loss means the same.
	CrossEntropy Loss = "cross-entropy"
	// SquaredError is ½ Σ (p[k] - t[k])², where t is 1 at c and 0 elsewhere. With the two logits 0 and z,
	// that is (sigmoid(z) - t)², the loss of the classic dendritic neuron.
	SquaredError Loss = "squared"
)

// Tolerance is the error, in degrees, that an [Axis] model's confidence speaks of.
const Tolerance = 10

// Sharpness is the concentration, at full confidence, of the von Mises curve
// that gives an [Axis] model's class probabilities.
const Sharpness = 8

// A Prediction is a model's answer for one image.
type Prediction struct {
	Class         int       // index into the model's classes; -1 for no answer
	Label         string    // the class's name; empty for no answer
	Confidence    float64   // from 0 to 1
	Angle         float64   // degrees, to a hundredth; NaN where there is none
	Probabilities []float32 // of each class
}

// Answers returns an error for a model that has no classes, and so gives no [Prediction].
func (s Spec) Answers() error {
	if _, traced := s.Settings.(Traced); traced {
		return fmt.Errorf("%s gives a map, and has no classes to answer with: use it with the verb map", s.Name)
	}
	if len(s.Classes) == 0 {
		return fmt.Errorf("%s has no classes to answer with: see what it learned with inspect, plot or probe", s.Name)
	}
	return nil
}

// Read turns one row of a model's outputs into its answer.
func (s Spec) Read(outputs []float32, blank bool) Prediction {
	p := noAnswer()
	p.Probabilities = make([]float32, len(s.Classes))
	logits := outputs
	switch {
	case len(s.Classes) == 0:
		return p
	case blank:
		logits = make([]float32, len(s.Classes))
	case s.Readout == Axis:
		logits = p.readAxis(outputs)
	default:
		p.Class = s.Class(logits, blank)
	}
	op.SoftmaxRow(p.Probabilities, logits)
	if p.Class < 0 {
		return p
	}
	if p.Label = s.Classes[p.Class]; s.Readout == Logits {
		p.Confidence = float64(p.Probabilities[p.Class])
		if data.Oriented(s.Classes) {
			p.Angle = 45 * float64(p.Class)
		}
	}
	return p
}

// Class is that of [Spec.Read], for a model that has classes. It takes no time over the probabilities.
func (s Spec) Class(outputs []float32, blank bool) int {
	if s.Readout == Axis {
		return s.Read(outputs, blank).Class
	}
	best := vek32.ArgMax(outputs)
	if blank || slices.Contains(outputs[best+1:], outputs[best]) { // a tie is no answer
		return -1
	}
	return best
}

// Answer is [Spec.Read], with an error for outputs that are not finite or a model that has no classes.
func (s Spec) Answer(outputs []float32, blank bool) (Prediction, error) {
	if !kernel.Finite(outputs) {
		return noAnswer(), fmt.Errorf("the %s model's outputs overflow: its weights are not usable", s.Name)
	}
	return s.Read(outputs, blank), s.Answers()
}

func noAnswer() Prediction { return Prediction{Class: -1, Angle: math.NaN()} }

// readAxis sets the angle, class and confidence, and returns the classes' logits.
func (p *Prediction) readAxis(outputs []float32) []float32 {
	doubled := math.Atan2(float64(outputs[1]), float64(outputs[0]))
	p.Confidence = 1 / (1 + math.Exp(-float64(outputs[2]))) / (1 + math.Exp(-float64(outputs[3])))
	if outputs[2] > 0 {
		// Rounding in whole hundredths keeps 179.999 from printing as 180.
		p.Angle = math.Mod(math.Round(doubled/math.Pi*9000)+18000, 18000) / 100
		p.Class = data.NearestClass(p.Angle)
	}
	sin, cos := math.Sincos(doubled)
	a, b := float32(Sharpness*p.Confidence*cos), float32(Sharpness*p.Confidence*sin)
	return []float32{a, b, -a, -b}
}
