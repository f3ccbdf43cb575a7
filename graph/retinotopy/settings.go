package retinotopy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/internal/settings"
)

// Settings shape a [Model].
type Settings struct {
	Network string  `json:"network" help:"the What network: any CNN; auto is cnn6, or cnn4 for angles"`
	View    string  `json:"view" oneof:"logpolar cartesian" help:"how the retina samples: logpolar or cartesian"`
	Size    int     `json:"size" range:"0 512" help:"rings, and angles, of the retina; 0 suits the images"`
	Fovea   float64 `json:"fovea" range:"0 0.9" help:"innermost ring's radius over the outermost's; 0 suits the images"`
	Smooth  int     `json:"smooth" range:"0 16" was:"1" help:"samples averaged along a cell's arc; 0 suits the data"`
	Turns   int     `json:"turns" range:"0 4" was:"1" help:"turns of the retina that cnn6 averages to answer; 0 suits"`
	Field   int     `json:"field" range:"0 1024" help:"side that images are stretched to; 0 takes it from the data"`
	Learn   string  `json:"learn" oneof:"auto boxes whole" help:"from boxes, or whole images; auto takes any boxes"`
	Misses  bool    `json:"misses" help:"on boxes, also learn that fixations off the objects show nothing"`
	Zoom    float64 `json:"zoom" range:"0 5" help:"shrink half of the training windows by up to this many octaves"`
}

// Defaults returns a model that trains in minutes, and leaves its retina to the data.
func Defaults() Settings {
	return Settings{Network: "auto", View: "logpolar", Learn: "auto", Misses: true, Zoom: 0.3}
}

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	switch known := append(cnn.Names(), "auto"); {
	case !slices.Contains(known, s.Network):
		return settings.Unknown("network", s.Network, known)
	case 0 < s.Field && s.Field < leastField:
		return fmt.Errorf("setting field: %d is below the least, %d", s.Field, leastField)
	case 0 < s.Size && s.Size < leastField:
		return fmt.Errorf("setting size: %d is below the least, %d", s.Size, leastField)
	case s.Turns > 1 && !s.turnable():
		return errors.New("setting turns cannot apply: only cnn6 behind the log-polar retina ignores rotation")
	}
	return settings.Check(s)
}

const leastField = 16

// turnable reports whether the model is, or may be, meant to answer alike at any rotation.
func (s Settings) turnable() bool {
	return s.View == "logpolar" && (s.Network == "cnn6" || s.Network == "auto")
}

// settled fills in what was left at 0. A model that learns from boxes sees windows of all sizes, and has the source's
// retina. One that learns from whole images has always the same, so its retina is fitted to their pixels.
func (s Settings) settled() Settings {
	const (
		usualSize   = 48
		sourceFovea = 1.0 / 32
		leastFovea  = 3 // pixels of radius: rings inside that repeat one another
	)
	s.Field = cmp.Or(s.Field, s.widestField())
	if s.Learn == "whole" && s.turnable() {
		s.Turns = cmp.Or(s.Turns, 2)
	}
	if s.Turns = cmp.Or(s.Turns, 1); s.Learn != "whole" {
		s.Size, s.Fovea, s.Smooth = cmp.Or(s.Size, usualSize), cmp.Or(s.Fovea, sourceFovea), cmp.Or(s.Smooth, 1)
		return s
	}
	radius := float64(s.Field) / 2
	s.Size = cmp.Or(s.Size, min(usualSize, s.Field))
	s.Fovea = cmp.Or(s.Fovea, max(sourceFovea, leastFovea/radius))
	arc := 2 * math.Pi * radius / float64(s.Size)               // pixels that a cell of the outer ring spans
	s.Smooth = cmp.Or(s.Smooth, min(int(math.Ceil(arc/2)), 16)) // bilinear samples two pixels apart miss nothing
	return s
}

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
	return s.settled().what().FewestWeights(s.Network, classes)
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
