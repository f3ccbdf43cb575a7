package retinotopy

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/cmplx"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// The longer side of a panel, in points and in pixels.
const panel, panelPixels = 128, 384

var _ view.Provider = (*Model)(nil)

// Views implements [view.Provider].
func (m *Model) Views() []view.View { return []view.View{{Name: "saliency", Figure: m.drawSaliency}} }

// drawSaliency searches the image that was asked for, or else a scene.
func (m *Model) drawSaliency(c view.Context) (*plot.Figure, error) {
	if !c.Chosen {
		c.Image, _ = data.Scenes(1, 0).Image(0)
	}
	eye := NewEye(m)
	search, err := eye.Search(c.Image)
	if err != nil {
		return nil, err
	}
	return eye.Picture(c.Image, search, NoPrior, search.Best(NoPrior))
}

// Picture draws a search for a class, or with [NoPrior]: the saccade to the chosen look, the
// saliency map over the image, what the retina then sees, and the Where network's own choice.
func (e *Eye) Picture(img *data.Image, s Search, class int, chosen Look) (*plot.Figure, error) {
	cortex, disc, err := e.View(img, chosen.Fixation)
	if err != nil {
		return nil, err
	}
	sought, scale, b := "any class", plot.Scale{High: 1}, newBackdrop(img)
	if class != NoPrior {
		sought = e.model.What.Classes[class]
	}
	top := []*plot.Figure{
		plot.Picture(fmt.Sprintf("%s, then %s", s.Centre(), chosen), b.draw(nil, chosen), panel),
		plot.Picture("likelihood of "+sought, b.draw(s.Saliency(class), chosen), panel),
	}
	if e.model.where != nil {
		look, interest, err := e.Saccade(img)
		if err != nil {
			return nil, err
		}
		top = append(top, plot.Picture("Where network: "+look.String(), b.draw(interest, look), panel))
	}
	return plot.Column(plot.Row(append(top, scale.Bar(top[0].Height))...),
		plot.Row(plot.Picture("the What network's input", cortex, panel),
			plot.Picture("the same, mapped back", disc, panel))), nil
}

// String gives the class that is seen, and the confidence.
func (l Look) String() string { return fmt.Sprintf("%s %.2f", l.Label, l.Confidence) }

// View returns what the retina samples at a fixation, and that drawn back as a disc.
func (e *Eye) View(img *data.Image, at Fixation) (cortex, disc image.Image, err error) {
	f, size, err := e.encode(img, at)
	if err != nil {
		return nil, nil, err
	}
	s, inverse := e.model.Settings, layers.Cartesian(panelPixels)
	if s.View == "logpolar" {
		inverse = layers.InverseLogPolar(s.Size, s.Size, s.Fovea, panelPixels)
	}
	f.Floats = wholeImage.appendTo(size.window(at).appendTo(nil))
	// Darkness is sampled, not brightness, so that what lies outside is white.
	program := graph.NewProgram(func(p *graph.Pass) G.Nodes {
		darkness := op.Pixels(p.Bytes("field", 3, s.Field, s.Field), []float32{-1, -1, -1}, []float32{255, 255, 255})
		seen := e.model.sample(e.model.Retina, darkness, p.Floats("window", 4))
		return G.Nodes{seen, inverse.Apply(seen, p.Floats("whole", 4))}
	})
	err = program.Run([]*graph.Features{f}, func(views [][]float32) error {
		cortex, disc = fromDarkness(views[0], s.Size), fromDarkness(views[1], panelPixels)
		return nil
	})
	return cortex, disc, err
}

func fromDarkness(darkness []float32, side int) *data.Image {
	img := data.NewImage(side, side, 3)
	for i, x := range darkness {
		img.Plane(i % 3)[i/3] = uint8(255.5 - x)
	}
	return img
}

// A backdrop is an image at the size of a panel.
type backdrop struct {
	*data.Image
	size  frame // of the original
	scale float64
}

func newBackdrop(img *data.Image) backdrop {
	size := frame{float64(img.Width), float64(img.Height)}
	scale := panelPixels / max(size.width, size.height)
	width, height := max(1, int(scale*size.width+0.5)), max(1, int(scale*size.height+0.5))
	return backdrop{data.Resize(img, img.Bounds(), width, height), size, scale}
}

// draw tints each cell by its value, if there are any, and marks the saccade from the centre
// to a look, and its disc.
func (b backdrop) draw(values []float32, look Look) image.Image {
	out := image.NewRGBA(b.Bounds())
	from, to := complex(float64(b.Width), float64(b.Height))/2, complex(look.X*b.scale, look.Y*b.scale)
	tints := plot.Heat(values, Side, plot.Scale{High: 1}).(*image.RGBA)
	for y := range b.Height {
		for x := range b.Width {
			z, c := complex(float64(x)+0.5, float64(y)+0.5), b.At(x, y).(color.RGBA)
			if values != nil {
				grey := uint8((int(c.R) + 2*int(c.G) + int(c.B)) / 4)
				cell := b.size.cell(Fixation{real(z) / b.scale, imag(z) / b.scale})
				c = mix(color.RGBA{grey, grey, grey, 255}, tints.RGBAAt(cell%Side, cell/Side), 0.6)
			}
			along := max(0, min(real((z-from)/(to-from+1e-9)), 1))
			toLine := cmplx.Abs(z - from - complex(along, 0)*(to-from))
			toRing := math.Abs(cmplx.Abs(z-to) - look.Radius*b.scale)
			toDot := cmplx.Abs(z-to) - 4
			distance := min(toLine, toRing, toDot)
			halo := mix(c, color.RGBA{255, 255, 255, 255}, 2.7-distance)
			out.SetRGBA(x, y, mix(halo, color.RGBA{213, 30, 0, 255}, 1.6-distance))
		}
	}
	return out
}

func mix(under, over color.RGBA, share float64) color.RGBA {
	share = max(0, min(share, 1))
	blend := func(a, b uint8) uint8 { return uint8(float64(a) + share*(float64(b)-float64(a)) + 0.5) }
	return color.RGBA{blend(under.R, over.R), blend(under.G, over.G), blend(under.B, over.B), 255}
}
