package lissom

import (
	"math"
	"math/rand/v2"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
)

// GCALName is what the command and model files call GCAL.
const GCALName = "gcal"

// retinaDensity is the receptors, and the LGN's cells, to a sheet width.
const retinaDensity = 24

// GCALSettings shape GCAL. Lengths are in sheet widths, and rates are for a whole
// field, so that a change of density leaves the map as it is.
type GCALSettings struct {
	Density int     `json:"density" range:"10 1024" help:"units of cortex to a sheet width"`
	Area    float64 `json:"area" range:"0.5 32" help:"side of the cortex, in sheet widths"`

	AfferentRadius float64 `json:"afferent_radius" range:"0.05 2" help:"of a receptive field, in sheet widths"`
	ExciteRadius   float64 `json:"excite_radius" range:"0.01 2" help:"of the excitatory links"`
	InhibitRadius  float64 `json:"inhibit_radius" range:"0.01 2" help:"of the inhibitory links"`
	ExciteSigma    float64 `json:"excite_sigma" range:"0.001 1e6" help:"of the first excitatory weights' Gaussian"`
	InhibitSigma   float64 `json:"inhibit_sigma" range:"0.001 1e6" help:"of the first inhibitory weights' envelope"`

	Afferent    float64 `json:"afferent" range:"0 100" help:"strength of the input from the LGN"`
	Excite      float64 `json:"excite" range:"0 100" help:"strength of lateral excitation"`
	Inhibit     float64 `json:"inhibit" range:"0 100" help:"strength of lateral inhibition"`
	Threshold   float64 `json:"threshold" range:"0 100" help:"that each unit starts with"`
	Target      float64 `json:"target" range:"0.002 0.25" help:"mean activity toward which a unit moves its threshold"`
	Homeostasis float64 `json:"homeostasis" range:"0 1" help:"rate at which it does so; 0 for fixed thresholds"`

	AfferentRate float64 `json:"afferent_rate" range:"0 1000" help:"Hebbian rate of a whole ON or OFF field"`
	ExciteRate   float64 `json:"excite_rate" range:"0 1000" help:"Hebbian rate of a whole excitatory field"`
	InhibitRate  float64 `json:"inhibit_rate" range:"0 1000" help:"Hebbian rate of a whole inhibitory field"`

	Spots  float64 `json:"spots" range:"0.01 100" help:"spots in each image, for each unit of cortical area"`
	Length float64 `json:"length" range:"0.01 100" help:"a spot's sigma along it"`
	Width  float64 `json:"width" range:"0.01 100" help:"a spot's sigma across it"`
	Dark   float64 `json:"dark" range:"0 1" help:"share of spots that are dark; above 0, the ground is grey"`
	Shared
}

// GCALDefaults returns the settings of Stevens et al., at half their density. They train for 20,000 steps.
func GCALDefaults() GCALSettings {
	return GCALSettings{
		Density: 49, Area: 1.5,
		AfferentRadius: 0.271, ExciteRadius: 0.104, InhibitRadius: 0.229, ExciteSigma: 0.025, InhibitSigma: 0.075,
		Afferent: 1.5, Excite: 1.7, Inhibit: 1.4, Threshold: 0.2, Target: 0.024, Homeostasis: 0.01,
		AfferentRate: 0.1, InhibitRate: 0.3,
		Spots: 2, Length: 0.206, Width: 0.044,
		Shared: Shared{Eyes: 1, Contrast: 0.7, Settle: 16, Period: 10, Frames: 20},
	}
}

// Check reports the first setting that cannot work.
func (s GCALSettings) Check() error {
	if err := settings.Check(s); err != nil {
		return err
	}
	w := s.wirings()
	return s.check(w[0].Side, w)
}

// FewestWeights implements [graph.Sized].
func (s GCALSettings) FewestWeights(string, int) int64 {
	if s.Check() != nil {
		return 0 // which building the model reports
	}
	return s.weights(s.wirings())
}

func (s GCALSettings) wirings() [3]Wiring {
	// A disc that ends half a unit past its last one has no spikes on the axes.
	disc := func(radius float64, density int) float64 { return math.Floor(radius*float64(density)) + 0.5 }
	side := int(math.Round(s.Area * float64(s.Density)))
	a := Wiring{Side: side, Planes: 2 * s.Eyes, Span: s.Area * retinaDensity, Round: true}
	a.Radius = disc(s.AfferentRadius, retinaDensity)
	a.Source = int(math.Ceil(a.Span)) + 2*a.Reach()
	excitatory := lateral(side, disc(s.ExciteRadius, s.Density), true)
	inhibitory := lateral(side, disc(s.InhibitRadius, s.Density), true)
	return [3]Wiring{a, excitatory, inhibitory}
}

// Input returns what makes the model's stimuli.
func (s GCALSettings) Input() Input {
	return Input{
		shared: s.Shared, retina: newLGN(s.wirings()[0].Source).Retina, lgn: true,
		spots:  max(1, int(s.Spots*s.Area*s.Area)),
		length: math.Sqrt2 * s.Length * retinaDensity, width: math.Sqrt2 * s.Width * retinaDensity,
		spread: (s.Area + 0.5) * retinaDensity, dark: s.Dark,
	}
}

// NewGCAL returns GCAL with random afferent and inhibitory weights.
func NewGCAL(s GCALSettings, seed uint64) (*Model, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	r, w, density := rand.New(rand.NewPCG(seed, 2013)), s.wirings(), float64(s.Density)
	// Each eye's ON and OFF fields are normalised together, with those of the other eye.
	m := newModel(GCALName, s, s.Input(), &Sheet{
		Afferent:   newProjection(afferentPath, w[0], s.Afferent, cloud(r, s.AfferentRadius*retinaDensity)),
		Excitatory: newProjection(excitatoryPath, w[1], s.Excite, gaussian(s.ExciteSigma*density)),
		Inhibitory: newProjection(inhibitoryPath, w[2], s.Inhibit, cloud(r, s.InhibitSigma*density)),
		Ceiling:    100, // far above any stable activity: it only keeps a runaway finite
	}, newLGN(w[0].Source))
	for i, rate := range []float64{s.AfferentRate, s.ExciteRate, s.InhibitRate} {
		m.rates[i] = Schedule{rate / float64(w[i].Links())}
	}
	m.measured = int(math.Round(max(s.Area-0.5, min(s.Area, 1)) * density))
	m.ifSilent, m.ifSaturated = "lower threshold, or raise afferent or homeostasis", "lower excite, or raise inhibit"
	m.setThresholds(s.Threshold, s.Threshold+1)
	fill(m.average, s.Target)
	m.adapt = func(_ float64, free func(*layers.Param) bool) {
		if !free(m.Sheet.Threshold) {
			return
		}
		thresholds := m.Sheet.Threshold.Data()
		for i, average := range m.average.Data() {
			thresholds[i] += float32(s.Homeostasis) * (average - float32(s.Target))
		}
	}
	return m, nil
}
