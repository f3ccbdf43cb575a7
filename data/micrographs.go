package data

import (
	"fmt"
	"math"

	"github.com/striate/striate/internal/stimuli"
)

// Micrographs generates pictures of about 128x128 with a tracing of all their structure: mats of fibres, flowing
// textures, stripes, outlines and lettering, or noise alone, through the faults of many instruments.
func Micrographs(n int, seed uint64) Dataset { return &micrographs{n: n, seed: seed} }

type micrographs struct {
	n      int
	seed   uint64
	recent recent[*micrograph]
}

type micrograph struct {
	image  *Image
	points []Point
}

func (d *micrographs) Len() int                    { return d.n }
func (d *micrographs) Classes() []string           { return nil }
func (d *micrographs) Image(i int) (*Image, error) { return d.draw(i).image, nil }

func (d *micrographs) Label(i int) Label {
	name := fmt.Sprintf("micrographs-%06d", i)
	return Label{Name: name, Class: -1, Angle: math.NaN(), Tracing: micrographTracing{d, i}}
}

func (d *micrographs) draw(i int) *micrograph {
	return d.recent.get(i, func() *micrograph {
		drawn := stimuli.NewMicrograph(Random(d.seed, "micrographs", i), i)
		img := FromFloats(drawn.Width, drawn.Height, drawn.Channels, drawn.Values)
		m := &micrograph{image: img, points: make([]Point, len(drawn.Points))}
		for j, p := range drawn.Points {
			m.points[j] = Point(p)
		}
		return m
	})
}

type micrographTracing struct {
	of    *micrographs
	index int
}

func (t micrographTracing) Trace() ([]Point, error) { return t.of.draw(t.index).points, nil }
