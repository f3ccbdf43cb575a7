//go:build ignore

// This draws the README's picture. From the top of the repository: go run docs/images/map.go
package main

import (
	"image/color"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/avs"
)

const side = 360 // points

// fibres draws two families of curved fibres, from faint to bright.
func fibres(c draw.Canvas) {
	r := rand.New(rand.NewPCG(1, 1))
	c.SetColor(color.Black)
	c.Fill(c.Path())
	for i := range 130 {
		degrees := []float64{115, 115, 35}[i%3] + 13*r.NormFloat64()
		line := []vg.Point{{X: vg.Length(side * r.Float64()), Y: vg.Length(side*r.Float64() - 40)}}
		bend := 0.5 * r.NormFloat64()
		for step := range 20 + r.IntN(25) {
			sin, cos := math.Sincos((degrees + bend*float64(step-15)) * math.Pi / 180)
			line = append(line, line[step].Add(vg.Point{X: vg.Length(4 * cos), Y: vg.Length(4 * sin)}))
		}
		light := color.NRGBA{255, 255, 255, uint8(50 + r.IntN(170))}
		c.StrokeLines(draw.LineStyle{Color: light, Width: vg.Length(1.2 + 1.5*r.Float64())}, line)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	img := data.FromImage(plot.Drawing(side, side, fibres))
	img.PixelSize = must(data.ParsePixelSize("0.25"))
	m := must(must(avs.NewMapper(avs.DefaultField(), avs.DefaultWindow)).MapArrays(img, orientation.Angles))
	picture := plot.Orientations{Image: img, Map: m}
	histogram := picture.Histogram("", must(m.Summarise(orientation.Region{})))
	histogram.Width = 220
	figure := plot.Row(
		plot.Picture("image", img, 152), plot.Picture("map", picture.Colours(), 152), picture.Legend(), histogram)
	if err := figure.Save("docs/images/map.png"); err != nil {
		log.Fatal(err)
	}
}
