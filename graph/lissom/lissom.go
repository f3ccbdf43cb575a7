package lissom

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
)

// Name is what the command and model files call RF-LISSOM.
const Name = "lissom"

// Settings shape RF-LISSOM. Lengths are in units of the sheet or the retina, and
// rates are for one link. A [Schedule] is written as a list, such as 0.1,0.2.
type Settings struct {
	Sheet  int  `json:"sheet" range:"4 2048" help:"units a side of the cortex"`
	Retina int  `json:"retina" range:"4 1024" help:"receptors a side of each retina"`
	Border int  `json:"border" range:"0 511" help:"receptors at each edge of the retina over which no field is centred"`
	Round  bool `json:"round" help:"fields are discs, not squares"`

	AfferentRadius float64  `json:"afferent_radius" range:"1 256" help:"of a receptive field, in receptors"`
	ExciteRadius   Schedule `json:"excite_radius" range:"1 256" help:"of excitatory links; a list shrinks it"`
	InhibitRadius  float64  `json:"inhibit_radius" range:"1 256" help:"of the inhibitory links"`
	ExciteSigma    float64  `json:"excite_sigma" range:"0.1 1e6" help:"of the first excitatory weights' Gaussian"`
	InhibitSigma   float64  `json:"inhibit_sigma" range:"0.1 1e6" help:"of the first inhibitory weights' Gaussian"`

	Excite  float64  `json:"excite" range:"0 100" help:"strength of lateral excitation"`
	Inhibit float64  `json:"inhibit" range:"0 100" help:"strength of lateral inhibition"`
	Low     Schedule `json:"low" range:"0 100" help:"input at which a unit starts to fire; a list is a schedule"`
	High    Schedule `json:"high" range:"0 100" help:"input at which a unit saturates; may be a list"`

	AfferentRate Schedule `json:"afferent_rate" range:"0 100" help:"Hebbian rate of an afferent link; may be a list"`
	ExciteRate   Schedule `json:"excite_rate" range:"0 100" help:"Hebbian rate of an excitatory link; may be a list"`
	InhibitRate  Schedule `json:"inhibit_rate" range:"0 100" help:"Hebbian rate of an inhibitory link; may be a list"`

	Spots  int     `json:"spots" range:"1 10000" help:"Gaussian spots in each image"`
	Length float64 `json:"length" range:"0.1 1e4" help:"a, in a spot's exp(-u²/a² - v²/b²), in receptors"`
	Width  float64 `json:"width" range:"0.1 1e4" help:"b, in the same"`
	Shared
}

// SourceDefaults returns Valko's settings for orientation columns, which train for 15,000 steps.
func SourceDefaults() Settings {
	return Settings{
		Sheet: 72, Retina: 24,
		AfferentRadius: 6, ExciteRadius: Schedule{3}, InhibitRadius: 7, ExciteSigma: 2.4, InhibitSigma: 15,
		Excite: 0.9, Inhibit: 0.9, Low: Schedule{0.1, 0.2}, High: Schedule{0.65, 0.77},
		AfferentRate: Schedule{0.007, 0.0028}, ExciteRate: Schedule{0.002, 0.001125}, InhibitRate: Schedule{0.00025},
		Spots: 1, Length: 7.5, Width: 1.5,
		Shared: Shared{Eyes: 1, Contrast: 1, Settle: 4, Prune: 1, Period: 10, Frames: 20},
	}
}

// Defaults returns [SourceDefaults], changed toward Topographica's reference model
// so that the columns are smooth and the units selective.
func Defaults() Settings {
	s := SourceDefaults()
	s.Retina, s.Border, s.Round, s.AfferentRadius, s.Spots = 36, 6, true, 6.5, 2
	s.ExciteRadius, s.ExciteSigma, s.InhibitRadius, s.Settle = Schedule{7, 3, 2, 1.5}, 6, 15, 9
	s.Low, s.High = Schedule{0.1, 0.2, 0.24}, Schedule{0.65, 0.8, 0.88}
	s.AfferentRate, s.InhibitRate = Schedule{0.007, 0.003, 0.002, 0.0015}, Schedule{0.001}
	return s
}

// OcularDefaults returns Valko's settings for ocular dominance, which train for
// 5,000 steps. The spots' width of 5 is read as their diameter.
func OcularDefaults() Settings {
	s := SourceDefaults()
	s.Sheet, s.Retina, s.Eyes, s.Length, s.Width = 48, 18, 2, 2.5, 2.5
	s.AfferentRadius, s.ExciteRadius, s.InhibitRadius, s.Inhibit = 4, Schedule{1}, 9, 0.5
	s.AfferentRate, s.ExciteRate, s.InhibitRate = Schedule{0.002}, Schedule{0.002}, Schedule{0.002}
	return s
}

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	if err := settings.Check(s); err != nil {
		return err
	}
	for _, f := range settings.List(s) {
		if f.Value == "" {
			return fmt.Errorf("setting %s: give it one value or more", f.Name)
		}
	}
	// Both are straight between their own points, so their gap is least at one of those.
	for _, points := range []Schedule{s.Low, s.High} {
		for i := range points {
			if at := float64(i) / float64(max(len(points)-1, 1)); s.High.At(at) < s.Low.At(at)+1e-6 {
				return fmt.Errorf("setting high: %.4g is not above low, which is then %.4g",
					s.High.At(at), s.Low.At(at))
			}
		}
	}
	for i := range s.ExciteRadius[1:] {
		if s.ExciteRadius[i+1] > s.ExciteRadius[i] {
			return fmt.Errorf("setting excite_radius: it can shrink, but not grow from %g to %g",
				s.ExciteRadius[i], s.ExciteRadius[i+1])
		}
	}
	if 2*s.Border >= s.Retina {
		return fmt.Errorf("setting border: %d at each edge leaves nothing of a retina of %d", s.Border, s.Retina)
	}
	return s.check(s.Sheet, s.wirings())
}

// FewestWeights implements [graph.Sized].
func (s Settings) FewestWeights(string, int) int64 {
	if s.Check() != nil {
		return 0 // which building the model reports
	}
	return s.weights(s.wirings())
}

func (s Settings) wirings() [3]Wiring {
	return [3]Wiring{
		{
			Side: s.Sheet, Source: s.Retina, Planes: s.Eyes, Span: float64(s.Retina - 2*s.Border),
			Radius: s.AfferentRadius, Round: s.Round,
		},
		lateral(s.Sheet, slices.Max(s.ExciteRadius), s.Round), lateral(s.Sheet, s.InhibitRadius, s.Round),
	}
}

// Input returns what makes the model's stimuli.
func (s Settings) Input() Input {
	return Input{
		shared: s.Shared, retina: s.Retina,
		spots: s.Spots, length: s.Length, width: s.Width, spread: float64(s.Retina),
	}
}

// New returns RF-LISSOM with random afferent weights.
func New(s Settings, seed uint64) (*Model, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	r, w := rand.New(rand.NewPCG(seed, 2004)), s.wirings()
	m := newModel(Name, s, s.Input(), &Sheet{
		Afferent:   newProjection(afferentPath, w[0], 1, func(_, _ int) float64 { return r.Float64() }),
		Excitatory: newProjection(excitatoryPath, w[1], s.Excite, gaussian(s.ExciteSigma)),
		Inhibitory: newProjection(inhibitoryPath, w[2], s.Inhibit, gaussian(s.InhibitSigma)),
		Ceiling:    1,
	}, nil)
	m.rates = [3]Schedule{s.AfferentRate, s.ExciteRate, s.InhibitRate}
	m.ifSilent, m.ifSaturated = "lower low or inhibit", "raise low, high or inhibit, or lower excite"
	m.setThresholds(s.Low[0], s.High[0])
	m.adapt = func(progress float64, free func(*layers.Param) bool) {
		if free(m.Sheet.Threshold) && free(m.Sheet.Slope) {
			m.setThresholds(s.Low.At(progress), s.High.At(progress))
		}
		if free(m.Sheet.Excitatory.W) {
			m.response.Shrink(s.ExciteRadius.At(progress))
		}
	}
	return m, nil
}

func (m *Model) setThresholds(low, high float64) {
	fill(m.Sheet.Threshold, low)
	fill(m.Sheet.Slope, 1/(high-low))
}
