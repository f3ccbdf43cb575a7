package retinotopy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/internal/settings"
)

// Settings shape a [Model].
type Settings struct {
	Network string  `json:"network" help:"the What network: any CNN; auto is cnn6, or cnn4 for angles"`
	View    string  `json:"view" oneof:"logpolar cartesian" help:"how the retina samples: logpolar or cartesian"`
	Size    int     `json:"size" range:"16 512" help:"rings, and angles, of the retina"`
	Fovea   float64 `json:"fovea" range:"0.001 0.9" help:"radius of the innermost ring, as a share of the outermost's"`
	Field   int     `json:"field" range:"0 1024" help:"side that images are stretched to; 0 takes it from the data"`
	Learn   string  `json:"learn" oneof:"auto boxes whole" help:"from boxes, or whole images; auto takes any boxes"`
	Misses  bool    `json:"misses" help:"on boxes, also learn that fixations off the objects show nothing"`
	Zoom    float64 `json:"zoom" range:"0 5" help:"shrink half of the training windows by up to this many octaves"`
}

// Defaults returns the source's retina, at a size that trains in minutes.
func Defaults() Settings {
	return Settings{
		Network: "auto", View: "logpolar", Size: 48, Fovea: 1.0 / 32,
		Learn: "auto", Misses: true, Zoom: 0.3,
	}
}

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	if known := append(cnn.Names(), "auto"); !slices.Contains(known, s.Network) {
		return settings.Unknown("network", s.Network, known)
	} else if 0 < s.Field && s.Field < leastField {
		return fmt.Errorf("setting field: %d is below the least, %d", s.Field, leastField)
	}
	return settings.Check(s)
}

const leastField = 16

// widestField is the most that is chosen unasked. The outer rings would skip over finer detail.
func (s Settings) widestField() int { return max(128, 2*s.Size) }

func (s Settings) stretch() cnn.Settings { return cnn.Settings{Size: s.Field, Fit: "stretch"} }

// what are the What network's settings, which are the same for both views.
func (s Settings) what() cnn.Settings {
	if s.Network == "lenet" { // which has no padding
		return cnn.Settings{Size: s.Size, Fit: "crop", Wrap: "none"}
	}
	return cnn.Settings{Size: s.Size, Fit: "crop", Wrap: "columns"}
}

// FewestWeights implements [graph.Sized].
func (s Settings) FewestWeights(_ string, classes int) int64 {
	return s.what().FewestWeights(s.Network, classes)
}

// Suit settles Learn and Field from the training images.
func (s *Settings) Suit(d data.Dataset) error {
	boxed := false
	for i := 0; !boxed && i < d.Len(); i++ {
		boxed = d.Label(i).Target != nil
	}
	switch {
	case s.Learn == "boxes" && !boxed:
		return errors.New("setting learn: the data has no boxes: " +
			"list them in the columns x0, y0, x1 and y1 of a CSV, or set learn=whole")
	case s.Learn == "auto" && boxed:
		s.Learn = "boxes"
	case s.Learn == "auto":
		s.Learn = "whole"
	}
	if s.Field != 0 || d.Len() == 0 {
		return nil
	}
	side, err := cnn.TypicalSide(d, func(img *data.Image) int { return max(img.Width, img.Height) })
	s.Field = max(leastField, min(side, s.widestField()))
	return err
}
