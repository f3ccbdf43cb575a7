package output_test

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/internal/output"
)

func TestPNGKeepsEveryPixel(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	whole := image.NewRGBA(image.Rect(0, 0, 700, 600)) // three bands
	_, _ = random.Read(whole.Pix[:len(whole.Pix)/2])
	for i := 3; i < len(whole.Pix); i += 4 {
		whole.Pix[i] = 255
	}
	grey := image.NewGray(image.Rect(-2, 3, 5, 9))
	_, _ = random.Read(grey.Pix)
	for _, want := range []image.Image{whole, whole.SubImage(image.Rect(9, 7, 10, 8)), grey} {
		var file bytes.Buffer
		if err := output.WritePNG(&file, want); err != nil {
			t.Fatal(err)
		}
		got, err := png.Decode(&file)
		if err != nil || got.Bounds().Size() != want.Bounds().Size() {
			t.Fatal(want.Bounds(), err)
		}
		for i := range got.Bounds().Dx() * got.Bounds().Dy() {
			x, y := i%got.Bounds().Dx(), i/got.Bounds().Dx()
			if got.At(x, y) != got.ColorModel().Convert(want.At(want.Bounds().Min.X+x, want.Bounds().Min.Y+y)) {
				t.Fatalf("%v differs at %d, %d", want.Bounds(), x, y)
			}
		}
	}
}
