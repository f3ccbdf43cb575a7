package survey

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/cell"
)

// Statistics is the [Result] of an [Orientation]. The angle and the peaks are signed if that is.
type Statistics struct{ orientation.Summary }

// printed is statistics as rows give them.
type printed struct {
	Angle      cell.Number   `json:"angle"`
	Dispersion cell.Number   `json:"dispersion"`
	Order      cell.Number   `json:"order_parameter"`
	Coherency  cell.Number   `json:"coherency"`
	Energy     cell.Number   `json:"energy"`
	Pixels     int           `json:"pixels"`
	Length     cell.Number   `json:"length"`
	Peaks      []printedPeak `json:"peaks"`
}

type printedPeak struct {
	Angle cell.Number `json:"angle"`
	Share cell.Number `json:"share"`
}

func (s Statistics) printed() printed {
	p := printed{
		Angle:      cell.Round(s.Angle, 2),
		Dispersion: cell.Round(s.Dispersion, 2),
		Order:      cell.Round(s.Order, 4),
		Coherency:  cell.Round(s.Coherency, 4),
		Energy:     cell.Precise(s.Energy),
		Pixels:     s.Pixels,
		Length:     cell.Round(s.Length, 0),
		Peaks:      []printedPeak{},
	}
	for _, peak := range s.Peaks {
		p.Peaks = append(p.Peaks, printedPeak{cell.Round(peak.Angle, 2), cell.Round(peak.Share, 4)})
	}
	return p
}

// MarshalJSON implements [json.Marshaler].
func (s Statistics) MarshalJSON() ([]byte, error) { return json.Marshal(s.printed()) }

// Cells implements [Result].
func (s Statistics) Cells() []Cell {
	p := s.printed()
	cells := []Cell{
		{"angle", p.Angle.String()},
		{"dispersion", p.Dispersion.String()},
		{"order_parameter", p.Order.String()},
		{"coherency", p.Coherency.String()},
		{"energy", p.Energy.String()},
		{"pixels", strconv.Itoa(p.Pixels)},
		{"length", p.Length.String()},
		{"peaks", strconv.Itoa(len(p.Peaks))},
	}
	for i, peak := range p.Peaks {
		name := fmt.Sprint("peak", i+1)
		cells = append(cells, Cell{name + "_angle", peak.Angle.String()}, Cell{name + "_share", peak.Share.String()})
	}
	return cells
}

func (s Statistics) String() string {
	p := s.printed()
	var peaks []string
	for _, peak := range p.Peaks {
		peaks = append(peaks, fmt.Sprintf("%.1f (%.0f%%)", float64(peak.Angle), 100*float64(peak.Share)))
	}
	return fmt.Sprintf("angle %s\tdispersion %s\torder %s\tpeaks %s",
		p.Angle.OrNull(), p.Dispersion.OrNull(), p.Order.OrNull(), cmp.Or(strings.Join(peaks, ", "), "none"))
}
