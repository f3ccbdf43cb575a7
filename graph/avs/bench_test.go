package avs_test

import (
	"fmt"
	"image"
	"testing"

	"golang.org/x/image/draw"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
)

func resized(img *data.Image, width, height int) *data.Image {
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.CatmullRom.Scale(out, out.Rect, img.Standard(), img.Bounds(), draw.Src, nil)
	return data.FromImage(out)
}

// sized returns the first photos as RGB squares, as the structure tensor's benchmark does.
func sized(b *testing.B, side, n int) (images []*data.Image) {
	d := photos(b).All()
	for i := range n {
		img := resized(must(d.Image(i)), side, side)
		rgb := data.NewImage(side, side, 3)
		for c := range 3 {
			copy(rgb.Plane(c), img.Plane(c))
		}
		images = append(images, rgb)
	}
	return images
}

func rate(b *testing.B, images int) {
	b.ReportMetric(float64(images*b.N)/b.Elapsed().Seconds(), "images/s")
}

func predicting(m graph.Model, images []*data.Image) func(b *testing.B) {
	return func(b *testing.B) {
		p := graph.NewPredictor(m)
		must(p.Predict(images...))
		for b.Loop() {
			must(p.Predict(images...))
		}
		rate(b, len(images))
	}
}

func BenchmarkPredict(b *testing.B) {
	for _, c := range [][2]int{{128, 100}, {128, 1}, {2048, 2}} {
		b.Run(fmt.Sprintf("%dpx_x%d", c[0], c[1]), predicting(avs.Default(), sized(b, c[0], c[1])))
	}
}

func BenchmarkSaltAndPepper(b *testing.B) {
	for _, share := range []float64{0, 0.01, 0.1, 0.3} {
		b.Run(fmt.Sprint(share), predicting(avs.Default(), images(data.SaltAndPepper(data.Bars(128, 1), share, 1))))
	}
}

func BenchmarkMap(b *testing.B) {
	mapper, img := must(avs.NewMapper(avs.DefaultField(), avs.DefaultWindow)), must(sized(b, 2048, 1)[0].Channel(1))
	all := orientation.Angles | orientation.Tensor
	for name, arrays := range map[string]orientation.Arrays{"summary": 0, "arrays": all} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(must(mapper.MapArrays(img, arrays)).Summarise(orientation.Region{}))
			}
			rate(b, 1)
		})
	}
}

// BenchmarkFirstAnswer is what a command pays before it has answered for one small image.
func BenchmarkFirstAnswer(b *testing.B) {
	img := must(data.Bars(1, 1).Image(0))
	for b.Loop() {
		must(graph.Predict(avs.Default(), img))
	}
}
