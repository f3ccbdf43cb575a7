package data

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/internal/stimuli"
)

// Bars re-creates the dataset of Chen et al., which is not public: 128x128 RGB
// images, balanced over the four orientations, each with one hard-edged bar at
// least a pixel from the border. The bar's area is log-uniform from 3 to 512
// pixels. In equal shares it is constant on constant, constant on per-pixel
// random, or per-pixel random on constant, every colour uniform over RGB.
func Bars(n int, seed uint64) Dataset { return SizedBars(3, 512, n, seed) }

// SizedBars is [Bars] with areas from least to most pixels, each held within 3 to 512.
func SizedBars(least, most float64, n int, seed uint64) Dataset {
	held := func(area float64) float64 { return max(3, min(area, 512)) }
	return generateAngles("bars", n, seed, stimuli.Bars(held(least), held(most)))
}

// Objects generates photo-like pictures of one elongated thing, shaded and made
// of several parts, on a ground that may be plain, textured or cluttered. The
// angle is the principal axis of its silhouette.
func Objects(n int, seed uint64) Dataset { return generateAngles("objects", n, seed, stimuli.Objects) }

// Gratings generates sine, square and thin-lined stripes with periods from 3 pixels up.
func Gratings(n int, seed uint64) Dataset {
	return generateAngles("gratings", n, seed, stimuli.Gratings)
}

// Lines generates one thin line, in noise that may nearly hide it.
func Lines(n int, seed uint64) Dataset { return generateAngles("lines", n, seed, stimuli.Lines) }

// Noise generates images with no orientation: pixel noise of many kinds.
func Noise(n int, seed uint64) Dataset { return generateAngles("noise", n, seed, stimuli.Noise) }

// Fibres generates mats of fibres. The angle is their mean direction.
func Fibres(n int, seed uint64) Dataset { return generateAngles("fibres", n, seed, stimuli.Fibres) }

// Textures generates grain, weaves, brickwork and tangles, often several at
// once and barely oriented. The angle is the direction in which the brightness
// changes least, after smoothing by a Gaussian of one pixel.
func Textures(n int, seed uint64) Dataset {
	return generateAngles("textures", n, seed, stimuli.Textures)
}

// Mixed generates all the stimuli above, in the shares that train avs-bank.
func Mixed(n int, seed uint64) Dataset {
	objects, bars, gratings, textures := stimuli.Objects, stimuli.SpeckledBars, stimuli.Gratings, stimuli.Textures
	return generateAngles("mixed", n, seed,
		objects, bars, objects, gratings, textures, objects, textures, stimuli.Noise, textures, gratings,
		stimuli.Fibres, objects, bars, gratings, objects, textures, stimuli.Lines, objects, textures, stimuli.Noise)
}

// Varied generates the stimuli that train the built-in detector: things among others and beside stronger edges, nearly
// round shapes, cracks, faint lines in shade, pages, strips, mats with and without alignment, and most of [Mixed]'s.
// The labels of things and cracks have an outline.
func Varied(n int, seed uint64) Dataset { return generateAngles("varied", n, seed, stimuli.Varied...) }

// Pages generates rows of text, with columns, figures and staves, on paper that may lie on a darker ground.
func Pages(n int, seed uint64) Dataset { return generateAngles("pages", n, seed, stimuli.Pages) }

// Things generates one long thing, of any form and surface, on plain ground or amid clutter and others like it.
// The angle is the principal axis of its silhouette.
func Things(n int, seed uint64) Dataset { return generateAngles("things", n, seed, stimuli.Things) }

// ShapeNames lists the classes of [Shapes].
func ShapeNames() []string { return stimuli.ShapeNames() }

// A Pose places a shape, from the centre of the picture.
type Pose struct {
	X, Y  float64 // pixels right and up
	Size  float64 // pixels across
	Angle float64 // degrees counter-clockwise
}

// Shape draws one of the [ShapeNames] cleanly, dark on a light square.
func Shape(name string, side int, p Pose) (*Image, error) {
	if !slices.Contains(ShapeNames(), name) {
		return nil, settings.Unknown("shape", name, ShapeNames())
	}
	sane := p.Size > 0 && math.Abs(p.X)+math.Abs(p.Y)+math.Abs(p.Angle)+p.Size < 1e6
	if side < 1 || side > 4096 || !sane {
		return nil, fmt.Errorf("cannot draw a shape at %+v on a side of %d", p, side)
	}
	return fromStimulus(stimuli.Shape(name, side, stimuli.Pose(p))), nil
}

// Shapes generates grey, photo-like pictures of line drawings, one class after
// another. They vary in place, size, tilt, pen and ground.
func Shapes(n int, seed uint64) Dataset {
	names := ShapeNames()
	return generateClasses("shapes", n, names, func(i, class int) *stimuli.Image {
		return stimuli.ShapePhoto(Random(seed, "shapes", i), names[class])
	})
}

// Scenes generates colour pictures with one whole shape off centre, among pieces of shapes in
// the same pens and inks. The classes are the [ShapeNames], and each label has its [Target].
func Scenes(n int, seed uint64) Dataset {
	names := ShapeNames()
	pose := func(i int) stimuli.Pose { return stimuli.ScenePose(Random(seed, "target", i)) }
	scenes := generateClasses("scenes", n, names, func(i, class int) *stimuli.Image {
		return stimuli.Scene(Random(seed, "scenes", i), names[class], pose(i))
	})
	scenes.label = func(i int) Label {
		return Label{Class: i % len(names), Angle: math.NaN(), Target: NewTarget(stimuli.SceneBox(pose(i)))}
	}
	return scenes
}

// Layouts generates grey 32 x 32 pictures, one class after another, with like marks
// in two corners and hooks in the others. The class is the marks' shape, which is
// local, and their layout: in a column, on a diagonal or in a row. Every class has
// a mark in each corner equally often, so no one place tells the layout.
func Layouts(n int, seed uint64) Dataset {
	return generateClasses("layouts", n, stimuli.LayoutNames(), func(i, class int) *stimuli.Image {
		return stimuli.Layout(Random(seed, "layouts", i), class)
	})
}

// generated is a dataset whose images are drawn on demand.
type generated struct {
	name    string
	n       int
	classes []string
	label   func(i int) Label // but for its name
	draw    func(i int) *stimuli.Image
}

func (g *generated) Len() int                    { return g.n }
func (g *generated) Classes() []string           { return slices.Clone(g.classes) }
func (g *generated) Image(i int) (*Image, error) { return fromStimulus(g.draw(i)), nil }

func (g *generated) Label(i int) Label {
	label := g.label(i)
	label.Name = fmt.Sprintf("%s-%06d", g.name, i)
	return label
}

// generateClasses returns n images, of each class in turn.
func generateClasses(name string, n int, classes []string, draw func(i, class int) *stimuli.Image) *generated {
	return &generated{
		name: name, n: n, classes: classes,
		label: func(i int) Label { return Label{Class: i % len(classes), Angle: math.NaN()} },
		draw:  func(i int) *stimuli.Image { return draw(i, i%len(classes)) },
	}
}

// generateAngles returns n images, of each kind in turn.
func generateAngles(name string, n int, seed uint64, kinds ...stimuli.Kind) *generated {
	var measured sync.Map // the angles that are slow to find, by index
	var silhouettes recent[*stimuli.Image]
	draw := func(i int) *stimuli.Image {
		kind := kinds[i%len(kinds)]
		img, angle := kind.Draw(Random(seed, name, i), i)
		if kind.Measured() {
			measured.Store(i, angle)
		}
		silhouettes.get(i, func() *stimuli.Image { return img.Silhouette })
		return img
	}
	label := func(i int) Label {
		if angle, known := measured.Load(i); known {
			return AngleLabel("", angle.(float64))
		}
		kind := kinds[i%len(kinds)]
		angle := kind.Angle(Random(seed, name, i), i)
		if kind.Measured() {
			measured.Store(i, angle)
		}
		label := AngleLabel("", angle)
		if kind.Outlined {
			label.Outline = &outline{&silhouettes, i, draw}
		}
		return label
	}
	return &generated{name: name, n: n, classes: Orientations(), label: label, draw: draw}
}

// An outline is that of a generated image.
type outline struct {
	recent *recent[*stimuli.Image]
	index  int
	draw   func(i int) *stimuli.Image
}

func (o *outline) Silhouette() *Image {
	return fromStimulus(o.recent.get(o.index, func() *stimuli.Image { return o.draw(o.index).Silhouette }))
}

func fromStimulus(m *stimuli.Image) *Image {
	return &Image{Width: m.Width, Height: m.Height, Channels: m.Channels, Pix: m.Pix}
}
