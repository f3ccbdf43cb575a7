package stimuli

import (
	"image"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-fonts/liberation/liberationserifregular"
	"github.com/viterin/vek/vek32"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Pages are rows of text, perhaps in columns and among figures, rules and staves. The angle is that of the rows.
var Pages = Kind{
	angle: func(r *rand.Rand, i int) float64 { // most are scanned nearly upright
		return pick(r, anyAngle(r, i), math.Mod(180+pick(r, 1.0, 6)*r.NormFloat64(), 180))
	},
	draw: func(r *rand.Rand, angle float64) *Image {
		high := logUniform(r, 170, 700)
		page := greyCanvas(int(high*pick(r, 0.7, 0.75, uniform(r, 0.35, 1.5))), int(high), r)
		page.typeset()
		c := page.turned(turn(angle))
		paper, ink := pick(r, 255, float32(c.uniform(150, 255))), pick(r, 0, float32(c.uniform(0, 110)))
		ground := pick(r, paper, paper, 0, 0, 255, float32(c.uniform(0, 255)))
		for i, v := range c.planes[0] {
			if c.planes[0][i] = paper + (ink-paper)*v; v < 0 {
				c.planes[0][i] = ground
			}
		}
		if c.chance(0.25) { // the scan has been turned again
			length := float64(page.width) * c.uniform(0.95, 1.2) / float64(c.width)
			half := 0.5 * float64(page.height) / float64(page.width)
			c.corners(turn(angle+5*c.NormFloat64()), half, length, pick[float32](r, 0, 255, 255))
		}
		if c.chance(0.3) {
			c.add(c.mottle(4, high/2, 4*high), c.logUniform(3, 35))
		}
		if c.chance(0.15) {
			vek32.Neg_Inplace(c.planes[0])
			vek32.AddNumber_Inplace(c.planes[0], 255)
		}
		if c.chance(0.2) {
			c.border()
		}
		if c.chance(0.3) {
			c.noise(c.logUniform(1, 15))
		}
		return c.pixels()
	},
}

// typeset writes on an upright page, whose ink is 1.
func (c *canvas) typeset() {
	size := max(2, min(int(float64(c.height)/pick(c.Rand, c.logUniform(12, 160), c.uniform(60, 140))), largestType))
	face, margin := c.IntN(len(typefaces)), c.logUniform(0.02, 0.2)
	text := image.Rect(0, 0, c.width, c.height).Inset(int(margin * float64(min(c.width, c.height))))
	if c.chance(0.3) { // a letter, a title page or a label
		text.Max.Y -= int(float64(text.Dy()) * c.uniform(0, 0.7))
		text = text.Add(image.Pt(0, int(float64(c.height-text.Max.Y)*c.uniform(0, 0.5))))
	}
	if title := min(2*size, largestType); c.chance(0.3) && text.Dy() > 4*title {
		c.write(typeLine(c.IntN(len(typefaces)), title), text.Min, int(float64(text.Dx())*c.uniform(0.4, 1)))
		text.Min.Y += 2 * title
	}
	columns := min(pick(c.Rand, 1, 1, 1, 2, 2, 3, 5), 1+text.Dx()/(10*size))
	pitch, ruled, music := float64(size)*c.logUniform(1.1, 2.2), c.chance(0.1), c.chance(0.08)
	width, ragged := (text.Dx()+size)/columns-size, pick(c.Rand, 0, 0.15, 0.6)
	for column := range columns {
		left := text.Min.X + column*(width+size)
		for y := float64(text.Min.Y); y+pitch < float64(text.Max.Y); y += pitch {
			at := image.Pt(left, int(y))
			if ruled {
				c.ink(image.Rect(left, at.Y, left+width+size, at.Y+1), 0.6)
				c.ink(image.Rect(left-1, at.Y, left, at.Y+int(pitch)+1), 0.6)
			}
			switch kind := c.Float64(); {
			case music && kind < 0.8:
				y += c.stave(at, width, max(2, size/2))
			case kind < 0.3*pitch/float64(text.Dy()):
				y += c.figure(image.Rect(left, at.Y, left+width, at.Y+int(c.uniform(0.1, 0.35)*float64(c.height))))
			case kind < 0.13: // the end of a paragraph
				c.write(typeLine(face, size), at, int(float64(width)*c.Float64()))
				y += pitch * float64(c.IntN(2))
			default:
				c.write(typeLine(face, size), at, int(float64(width)*(1-ragged*c.Float64())))
			}
		}
	}
}

// write copies some of a line of text to a place.
func (c *canvas) write(line *image.Alpha, at image.Point, width int) {
	width = min(width, c.width-at.X)
	from := c.IntN(line.Rect.Dx() - width)
	for y := range min(line.Rect.Dy(), c.height-at.Y) {
		row := c.planes[0][(at.Y+y)*c.width+at.X:]
		for x, v := range line.Pix[y*line.Stride+from:][:width] {
			row[x] = max(row[x], float32(v)/255)
		}
	}
}

func (c *canvas) ink(area image.Rectangle, level float32) {
	area = area.Intersect(image.Rect(0, 0, c.width, c.height))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		vek32.Repeat_Into(c.planes[0][y*c.width+area.Min.X:], level, area.Dx())
	}
}

// stave draws five lines with notes on them, and returns its height.
func (c *canvas) stave(at image.Point, width, gap int) float64 {
	for i := range 5 {
		c.ink(image.Rect(0, i*gap, width, i*gap+1).Add(at), 0.6)
	}
	for x := gap; x < width-gap; x += gap * (2 + c.IntN(3)) {
		note := at.Add(image.Pt(x, c.IntN(5*gap)))
		c.ink(image.Rect(-gap, 0, 1, gap).Add(note), 1)
		c.ink(image.Rect(0, -3*gap, 1, 0).Add(note), 0.7)
	}
	return float64(7 * gap)
}

// figure fills some of an area with blocks, as a picture or a chart, and returns its height.
func (c *canvas) figure(area image.Rectangle) float64 {
	for range 1 + c.IntN(8) {
		corner := func() image.Point { return image.Pt(c.IntN(area.Dx()+1), c.IntN(area.Dy()+1)).Add(area.Min) }
		c.ink(image.Rectangle{corner(), corner()}.Canon(), c.Float32())
	}
	return float64(area.Dy())
}

// turned returns the page along a heading, whole or cropped. What lies off it is -1.
func (c *canvas) turned(heading complex128) *canvas {
	cos, sin, width, height := math.Abs(real(heading)), math.Abs(imag(heading)), float64(c.width), float64(c.height)
	wide, high := width*cos+height*sin, width*sin+height*cos
	if c.chance(0.4) {
		crop := c.uniform(0.6, 1)
		wide, high = crop*min(wide, max(width, height)), crop*min(high, max(width, height))
	}
	out := greyCanvas(int(wide), int(high), c.Rand)
	page, centre := c.planes[0], complex(width-1, height-1)/2
	// The columns may lean, and the rows fan out and sag, as when paper is photographed or fed askew.
	lean := pick(c.Rand, 0, 0.05*c.NormFloat64())
	fan, sag := pick(c.Rand, 0, 0.03*c.NormFloat64())/height, pick(c.Rand, 0, 0.02*c.NormFloat64())/width
	for y := range out.height {
		z := centre + complex(-float64(out.width-1)/2, float64(y)-float64(out.height-1)/2)*heading // with y down
		for x, row := 0, out.planes[0][y*out.width:]; x < out.width; x, z = x+1, z+heading {
			du, dv := real(z-centre), imag(z-centre)
			u, v := real(z)+lean*dv, imag(z)+du*(fan*dv+sag*du)
			if row[x] = -1; u >= 0 && v >= 0 && u < width-1 && v < height-1 {
				i, across, down := int(v)*c.width+int(u), float32(u-float64(int(u))), float32(v-float64(int(v)))
				upper := page[i] + across*(page[i+1]-page[i])
				lower := page[i+c.width] + across*(page[i+c.width+1]-page[i+c.width])
				row[x] = max(0, upper+down*(lower-upper))
			}
		}
	}
	return out
}

// largestType is in pixels.
const largestType = 40

var typefaces = [...][]byte{
	liberationserifregular.TTF, liberationsansregular.TTF, liberationmonoregular.TTF, liberationsansbold.TTF,
}

// typeLines hold a long line of nonsense in each face and size, which is set when it is first wanted.
var typeLines [len(typefaces)][largestType + 1]struct {
	sync.Once
	line *image.Alpha
}

func typeLine(face, size int) *image.Alpha {
	const length, letters = 2048, "eeeettttaaaooiinnsshhrrddllcumwfgypbvkTA1.,        "
	set := &typeLines[face][size]
	set.Do(func() {
		var text strings.Builder
		for r := rand.New(rand.NewPCG(uint64(face), uint64(size))); text.Len() < 3*length/size; {
			text.WriteByte(letters[r.IntN(len(letters))])
		}
		outlines, _ := opentype.Parse(typefaces[face]) // the fonts are compiled in, and cannot fail
		sized, _ := opentype.NewFace(outlines, &opentype.FaceOptions{Size: float64(size), DPI: 72})
		set.line = image.NewAlpha(image.Rect(0, 0, length, size+size/3+1))
		pen := font.Drawer{Dst: set.line, Src: image.Opaque, Face: sized, Dot: fixed.P(0, size)}
		pen.DrawString(text.String())
	})
	return set.line
}
