package hmax

import (
	"errors"
	"fmt"
	"slices"

	"github.com/striate/striate/internal/settings"
)

// The limits of a model. Weighing the views takes time as the cube of their number.
const (
	mostPrototypes = 16384
	mostViews      = 4096
)

// Settings describe a model. The first three are the source's.
type Settings struct {
	Height     int     `json:"height" range:"0 1024" help:"pixels that the height is scaled to; 0 for no scaling"`
	Sides      []int   `json:"sides" range:"1 32" help:"sizes of prototype, in C1 cells"`
	Prototypes int     `json:"prototypes" range:"1 16384" help:"prototypes of each size"`
	Contrast   float64 `json:"contrast" range:"0 10" help:"C1 response at which normalisation sets in; 0 for none"`
	Margin     int     `json:"margin" range:"0 16" was:"0" help:"silent C1 cells round each band"`
	Whiten     bool    `json:"whiten" was:"false" help:"turn every second prototype toward what sets it apart"`
	Sigma      float64 `json:"sigma" range:"0.001 1000" help:"width of an S2 cell's tuning"`
	Shuffle    bool    `json:"shuffle" help:"scramble the prototypes after imprinting, as a control"`
	Views      int     `json:"views" range:"1 4096" help:"most pictures of a class to learn from"`
	Width      float64 `json:"width" range:"0.01 100" help:"of a view unit's tuning, in standard deviations of C2"`
	Top        string  `json:"top" oneof:"sum max" help:"an object's score: sum of all units, or max of its own"`
	Ridge      float64 `json:"ridge" range:"1e-6 1000" help:"penalty on the weights of that sum"`
	Calibrate  bool    `json:"calibrate" was:"false" help:"fit the sum's probabilities to views that are left out"`

	// Stored is the number of views of each class. Training sets it.
	Stored []int `json:",omitempty"`
}

// Defaults returns the settings that recognise best.
func Defaults() Settings {
	return Settings{
		Height: 140, Sides: []int{4, 8, 12, 16}, Prototypes: 250, Contrast: 0.06, Margin: 3, Whiten: true,
		Sigma: 0.4, Views: 100, Width: 3, Top: "sum", Ridge: 0.003, Calibrate: true,
	}
}

// Published returns the settings of the source.
func Published() Settings {
	s := Defaults()
	s.Contrast, s.Margin, s.Whiten = 0, 0, false
	s.Sigma, s.Top, s.Calibrate = 0.06, "max", false
	return s
}

func (s Settings) features() int { return len(s.Sides) * s.Prototypes }

// FewestWeights implements [graph.Sized]: a view of each class, or those that are stored.
func (s Settings) FewestWeights(_ string, classes int) int64 {
	views := 0
	for _, n := range s.Stored {
		views += n
	}
	return int64(max(views, classes)) * int64(s.features())
}

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	if err := settings.Check(s); err != nil {
		return err
	}
	views := 0
	for _, n := range s.Stored {
		views += min(n, mostViews+1)
	}
	switch {
	case len(s.Stored) > 0 && slices.Min(s.Stored) < 1:
		return errors.New("a class has no views")
	case len(s.Sides) == 0 || len(slices.Compact(slices.Sorted(slices.Values(s.Sides)))) < len(s.Sides):
		return errors.New("setting sides: give one size or more, each once")
	case s.Height > 0 && s.Height < s.leastSide():
		return fmt.Errorf("setting height: %d pixels do not hold the largest prototype: "+
			"give %d or more, or smaller sides", s.Height, s.leastSide())
	case s.features() > mostPrototypes:
		return fmt.Errorf("%d prototypes in all are past the limit of %d", s.features(), mostPrototypes)
	case views > mostViews:
		return fmt.Errorf("%d views in all are past the limit of %d: lower the setting views", views, mostViews)
	}
	return nil
}
