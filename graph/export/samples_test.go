package export

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/train/recipes"
)

var photos = flag.String("photos", "",
	"a `folder` of images: also compare on those, on more generated ones, and on large ones")

// drawn returns an image with a value for each pixel.
func drawn(width, height, channels int, value func(x, y, c int) int) *data.Image {
	img := data.NewImage(width, height, channels)
	for i := range img.Pix {
		img.Pix[i] = uint8(value(i%width, i/width%height, i/width/height))
	}
	return img
}

// awkward returns images of one size that take each path through the front ends.
func awkward(r *rand.Rand, width, height int) sample {
	slope := r.IntN(5) - 2
	stripes := func(x, y, c int) int { return 60 + (2*x+slope*y+1<<20)/9%2*90 + 10*c + r.IntN(12) }
	speckled := func(oneIn int, under func(x, y, c int) int) *data.Image {
		return drawn(width, height, 3, func(x, y, c int) int {
			if c > 0 && r.IntN(oneIn*c*c) == 0 {
				return r.IntN(2) * 255
			}
			return under(x, y, c)
		})
	}
	images := []*data.Image{speckled(1000, stripes), speckled(6, stripes)}
	if width*height < 1e5 {
		images = append(images,
			drawn(width, height, 1, stripes),
			drawn(width, height, 3, func(_, _, _ int) int { return 77 }),
			drawn(width, height, 3, func(_, _, _ int) int { return r.IntN(256) }),
			drawn(width, height, 3, func(_, _, _ int) int { return r.IntN(2) * 255 }),
			drawn(width, height, 1, func(x, y, _ int) int { return 100 + (x+y)/5%3 }), // faint, and symmetric if square
			drawn(width, height, 1, func(x, _, _ int) int { return x / 2 % 2 * 255 }),
			speckled(20, func(x, y, _ int) int { return min((x+2*y)%7, 1) * 255 }),
		)
	}
	return sample{fmt.Sprintf("%dx%d", width, height), images}
}

// samples are the images on which Go and ONNX Runtime are compared.
var samples = sync.OnceValue(func() []sample {
	all, each := []sample{{name: "no images"}}, 2
	sizes := [][2]int{
		{3, 3}, {4, 7}, {33, 33}, {3, 500}, {500, 5}, {2000, 20}, {17, 90}, {181, 30}, {182, 6}, {367, 275},
	}
	r := rand.New(rand.NewPCG(1, 2))
	if *photos != "" {
		each, sizes = 20, append(sizes, [2]int{2048, 2048}, [2]int{1023, 769}, [2]int{20, 2000}, [2]int{9000, 50})
		for range 20 {
			sizes = append(sizes, [2]int{3 + r.IntN(1<<r.IntN(10)), 3 + r.IntN(1<<r.IntN(10))})
		}
		for _, file := range must(os.ReadDir(*photos)) {
			all = append(all, sample{file.Name(), []*data.Image{must(data.Read(filepath.Join(*photos, file.Name())))}})
		}
	}
	for _, size := range sizes {
		all = append(all, awkward(r, size[0], size[1]))
	}
	for _, name := range recipes.Default().GeneratorNames() {
		d := must(recipes.Default().Sources(data.Reader{}, each, 1).Open(name, recipes.Testing)).Train
		if data.Columns(d) != nil {
			continue
		}
		for i := range d.Len() {
			clean, noisy := must(d.Image(i)), must(data.SaltAndPepper(d, []float64{0.002, 0.1, 0.4}[i%3], 1).Image(i))
			clean, noisy = clean.Stretched(), noisy.Stretched() // the files take 8 bits
			all = append(all, sample{fmt.Sprint(name, " ", i), []*data.Image{clean, noisy, retina.Channel(noisy, 1)}})
		}
	}
	return all
})
