package lissom

import (
	"slices"
	"testing"
)

func TestDarkSpotsAreBrightOnesUpsideDownOnGrey(t *testing.T) {
	pixels := func(dark float64) []uint8 {
		s := GCALDefaults()
		s.Dark = dark
		img, err := s.Input().Spots(1, 1).Image(0)
		if err != nil {
			t.Fatal(err)
		}
		return img.Pix
	}
	bright, dark := pixels(0), pixels(1)
	for i, v := range bright {
		if miss := 128 - int(v)/2 - int(dark[i]); miss < -2 || miss > 2 {
			t.Fatalf("pixel %d is %d when bright, and %d when dark", i, v, dark[i])
		}
	}
	if slices.Max(bright) < 150 {
		t.Error("there is no spot")
	}
}
