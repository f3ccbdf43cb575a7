package raster

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/striate/striate/internal/seeded"
)

// flatten returns the picture stretched to 8 bits.
func flatten(t interface{ Fatal(...any) }, r *Raster, channel int) Planes {
	p, err := r.Flatten(channel)
	if err != nil {
		t.Fatal(err)
	}
	return p.Quantise(p.Span())
}

func TestFastPathsAgreeWithAt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		whole, random := image.Rect(0, 0, 17, 13), func() uint8 { return uint8(rng.Uint32()) }
		ycc := image.NewYCbCr(whole, image.YCbCrSubsampleRatio(rng.IntN(6)))
		for _, pix := range [][]uint8{ycc.Y, ycc.Cb, ycc.Cr} {
			for i := range pix {
				pix[i] = random()
			}
		}
		part := image.Rect(rng.IntN(6), rng.IntN(6), 6+rng.IntN(11), 6+rng.IntN(7))
		images := []image.Image{ycc.SubImage(part), struct{ image.Image }{ycc.SubImage(part)}}
		for _, m := range []draw.Image{
			image.NewGray(whole), image.NewRGBA(whole), image.NewNRGBA(whole), image.NewCMYK(whole),
			image.NewPaletted(whole, palette.WebSafe),
		} {
			draw.Draw(m, whole, ycc, image.Point{}, draw.Src)
			images = append(images, m.(interface {
				SubImage(image.Rectangle) image.Image
			}).SubImage(part))
		}
		for _, m := range images {
			p := flatten(t, From(m), 0)
			for i := range p.Width * p.Height {
				r, g, b, _ := m.At(part.Min.X+i%p.Width, part.Min.Y+i/p.Width).RGBA()
				for c, want := range []uint32{r, g, b} {
					if got := p.plane(c % p.Channels)[i]; math.Abs(float64(got)-float64(want>>8)) > 1 {
						t.Fatalf("%T: pixel %d of channel %d is %d, want %d", m, i, c, got, want>>8)
					}
				}
			}
		}
	})
}

func TestObjectsShowOnATransparentGround(t *testing.T) {
	b := image.Rect(0, 0, 8, 8)
	white, black := color.White, color.Black
	for _, objects := range [][]color.Color{{white}, {black}, {color.Gray{128}}, {white, black}} {
		colours := append(color.Palette{color.Transparent}, objects...)
		for _, m := range []draw.Image{
			image.NewNRGBA(b), image.NewRGBA(b), image.NewNRGBA64(b), image.NewPaletted(b, colours),
		} {
			for x := range 8 {
				m.Set(x, 1, objects[x%len(objects)])
			}
			p := flatten(t, From(m), 0)
			for _, v := range p.row(0, 1) {
				if p.Channels != 1 || max(v, p.Pix[0])-min(v, p.Pix[0]) < 127 {
					t.Fatalf("%v in %T: %d on a ground of %d, in %d channels", objects, m, v, p.Pix[0], p.Channels)
				}
			}
		}
	}
}

func TestStretchKeepsALineAndDropsFaults(t *testing.T) {
	const side = 200
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		offset := rapid.SampledFrom([]float64{0, -3, 32768}).Draw(t, "offset")
		height := rapid.SampledFrom([]float64{0.003, -40, 1000}).Draw(t, "height")
		noise := rapid.SampledFrom([]float64{0, 0.05}).Draw(t, "noise")
		fault := rapid.SampledFrom([]float64{1e9, -1e9, math.NaN(), math.Inf(1)}).Draw(t, "fault")
		r := &Raster{Width: side, Height: side, Samples: 1, Type: Type{Float, 64}, BigEndian: true, Stride: 8 * side}
		for i := range side * side {
			v := offset + height*noise*rng.Float64()
			switch x, y := i%side, i/side; {
			case x == y && x < 20: // a two-thousandth of the pixels
				v += height
			case x == 150 && y%50 == 0:
				v = fault
			}
			r.Pix = binary.BigEndian.AppendUint64(r.Pix, math.Float64bits(v))
		}
		p := flatten(t, r, 0)
		for _, ground := range p.row(0, 120) {
			if line := p.row(0, 9)[9]; max(line, ground)-min(line, ground) < 190 {
				t.Fatalf("the line is %d on a ground of %d", line, ground)
			}
		}
	})
}

func TestFaultsFarFromThePictureDoNotFlattenIt(t *testing.T) {
	const side = 100
	for name, fault := range map[string]func(x, y int) (float64, bool){
		"a speck":      func(x, y int) (float64, bool) { return 60000 + float64(x), x/5 == 3 && y/5 == 3 },
		"a hot column": func(x, _ int) (float64, bool) { return 65535, x == 70 },
		"padding":      func(x, _ int) (float64, bool) { return -9999, x < 20 },
		"no data":      func(x, _ int) (float64, bool) { return math.NaN(), x < 20 },
	} {
		r := &Raster{Width: side, Height: side, Samples: 1, Type: Type{Float, 64}, BigEndian: true, Stride: 8 * side}
		for i := range side * side {
			v, faulty := fault(i%side, i/side)
			if !faulty {
				v = 100 + float64(i%side%11)
			}
			r.Pix = binary.BigEndian.AppendUint64(r.Pix, math.Float64bits(v))
		}
		row := flatten(t, r, 0).row(0, 50)
		if row[32]-row[22] < 50 {
			t.Errorf("%s: the picture runs from %d to %d, beside %d", name, row[22], row[32], row[0])
		}
	}
}

func TestMask(t *testing.T) {
	layer, labels := image.NewNRGBA(image.Rect(0, 0, 3, 1)), image.NewGray16(image.Rect(0, 0, 3, 1))
	copy(layer.Pix, []uint8{9, 9, 9, 0, 0, 0, 0, 255, 255, 0, 0, 200})
	copy(labels.Pix, []uint8{0, 0, 0, 1, 200, 0})
	nearlyOpaque := image.NewNRGBA(layer.Rect)
	copy(nearlyOpaque.Pix, []uint8{0, 0, 0, 254, 255, 255, 255, 255, 0, 0, 1, 255})
	inverted := &image.Paletted{Pix: []uint8{0, 1, 1}, Stride: 3, Rect: layer.Rect}
	inverted.Palette = color.Palette{color.White, color.Black}
	for _, m := range []image.Image{layer, labels, nearlyOpaque, inverted} {
		if got := From(m).Mask().Pix; !slices.Equal(got, []uint8{0, 255, 255}) {
			t.Errorf("%T gave %v", m, got)
		}
	}
}

func TestChannelsShareAScaleUnlessOneIsPicked(t *testing.T) {
	m := image.NewRGBA64(image.Rect(0, 0, 4, 4))
	draw.Draw(m, m.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(m, image.Rect(0, 0, 4, 2), image.NewUniform(color.RGBA64{1000, 200, 0, 0xffff}), image.Point{}, draw.Src)
	all, green := flatten(t, From(m), 0), flatten(t, From(m), 2)
	if all.Pix[0] != 255 || all.plane(1)[0] != 51 || green.Pix[0] != 255 {
		t.Errorf("all channels: %v; green: %v", all.Pix, green.Pix)
	}
}

func TestOrientations(t *testing.T) {
	for i, want := range []string{"abcdef", "cbafed", "fedcba", "defabc", "adbecf", "daebfc", "fcebda", "cfbead"} {
		r := &Raster{Width: 3, Height: 2, Samples: 1, Type: Uint8, Stride: 3, Pix: []byte("abcdef")}
		r.Orientation = i + 1
		p := flatten(t, r, 0)
		if string(p.Pix) != want || p.Width != 3-i/4 {
			t.Errorf("orientation %d: %s, %d wide; want %s", i+1, p.Pix, p.Width, want)
		}
	}
}

func TestSort(t *testing.T) {
	whole := rapid.Map(rapid.Uint16(), func(v uint16) float64 { return float64(v) })
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.OneOf(rapid.SliceOf(whole), rapid.SliceOf(rapid.Float64())).Draw(t, "values")
		want := slices.Sorted(slices.Values(values))
		if Sort(values); !slices.Equal(values, want) {
			t.Fatalf("got %v, want %v", values, want)
		}
	})
}

// Samples of 16 bits have fast paths, which floats do not take. The extremes are also held to their definition.
func TestWordsAndFloatsStretchAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		width, height, black, depth := 2+rng.IntN(90), 2+rng.IntN(90), rng.IntN(60000), 2+rng.IntN(3000)
		words, floats := NewPlanes(width, height, 1, Uint16), make([]float32, width*height)
		for i := range floats {
			if floats[i] = float32(black + rng.IntN(depth)); rng.IntN(100) == 0 {
				floats[i] = float32(rng.IntN(1 << 16))
			}
			view[uint16](words.Pix)[i] = uint16(floats[i])
		}
		var brights, darks []float64
		for i, v := range floats {
			var around []float32
			for k := range 9 {
				if x, y := i%width+k%3-1, i/width+k/3-1; k != 4 && min(x, y) >= 0 && x < width && y < height {
					around = append(around, floats[y*width+x])
				}
			}
			brights = append(brights, float64(min(v, slices.Max(around))))
			darks = append(darks, float64(max(v, slices.Min(around))))
		}
		slices.Sort(brights)
		slices.Sort(darks)
		low, high := darks[len(floats)/1024], brights[len(floats)-1-len(floats)/1024]
		p := FromFloats(width, height, 1, floats)
		for _, p := range []Planes{words, p} {
			if l, h := p.extremes(); low < high && (l != low || h != high) {
				t.Fatalf("%v: the extremes are %v and %v, want %v and %v", p.Type, l, h, low, high)
			}
		}
		low, high = low-rng.Float64(), high+rng.Float64()
		if !slices.Equal(words.Quantise(low, high).Pix, p.Quantise(low, high).Pix) {
			t.Fatalf("the levels differ from %v to %v", low, high)
		}
	})
}
