package data

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/striate/striate/internal/seeded"
)

// slant is the orientation of the bright pixels, from their second moments.
func slant(img *Image) float64 {
	var n, x, y, xx, yy, xy float64
	for i, v := range img.Plane(0) {
		w, right, up := float64(v), float64(i%img.Width), -float64(i/img.Width)
		n, x, y, xx, yy, xy = n+w, x+w*right, y+w*up, xx+w*right*right, yy+w*up*up, xy+w*right*up
	}
	return math.Atan2(2*(xy-x*y/n), xx-x*x/n-yy+y*y/n) * 90 / math.Pi
}

func TestMovesAndResizingKeepLabelsTrue(t *testing.T) {
	img := NewImage(60, 50, 1)
	for i := range 20 {
		img.Pix[(30-i/2)*60+20+i] = 255
	}
	rapid.Check(t, func(t *rapid.T) {
		move := Augmentation{true, 0.1, 180}.Move(rapid.Uint64().Draw(t, "seed"), 0)
		moved, side := move.Image(img), rapid.IntRange(30, 90).Draw(t, "side")
		got, want := slant(Resize(moved, moved.Square(), side, side)), move.Label(AngleLabel("", slant(img)))
		if AngleError(got, want.Angle) > 1 || want.Class != NearestClass(want.Angle) {
			t.Fatalf("%+v gives a line at %.1f, labelled %+v", move, got, want)
		}
	})
}

func TestDeepImagesMoveAsShallowOnesDo(t *testing.T) {
	shallow, stored := NewImage(21, 14, 1), make([]float32, 21*14)
	for i := range stored {
		shallow.Pix[i] = uint8(5*(i%21) + 9*(i/21))
		stored[i] = 1000 + 100*float32(shallow.Pix[i])
	}
	deep, move := FromFloats(21, 14, 1, stored), Move{Flip: true, Degrees: 25, Right: 0.1}
	for name, change := range map[string]func(*Image) *Image{
		"move":    move.Image,
		"quarter": func(img *Image) *Image { return Rotate(img, 90) },
		"rotate":  func(img *Image) *Image { return Rotate(img, -35) },
	} {
		want := change(shallow).Pix
		for i, v := range values(change(deep)) {
			if math.Abs(float64(v-1000)/100-float64(want[i])) > 1.5 {
				t.Fatalf("%s: value %d is %v, where the level is %d", name, i, v, want[i])
			}
		}
	}
	noisy, _ := SaltAndPepper(inMemory{deep}, 0.5, 1).Image(0)
	changed := 0
	for i, v := range values(noisy) {
		if v != stored[i] {
			changed++
		}
		if v != stored[i] && (v < 1000 || v > 3000 && v < 20000 || v > 22700) {
			t.Fatalf("noise of %v is neither black nor white", v)
		}
	}
	if changed < 120 || changed > 175 {
		t.Errorf("%d of 294 values changed", changed)
	}
}

func TestFlipAndShiftAreExact(t *testing.T) {
	img := &Image{Width: 3, Height: 1, Channels: 3, Pix: []uint8{1, 2, 3, 4, 5, 6, 7, 8, 9}}
	got := Move{Flip: true, Right: 0.3}.Image(img)
	if want := []uint8{3, 3, 2, 6, 6, 5, 9, 9, 8}; !slices.Equal(got.Pix, want) {
		t.Errorf("got %v, want %v", got.Pix, want)
	}
}

func TestResizeWeighsAsATriangle(t *testing.T) {
	img := &Image{Width: 4, Height: 1, Channels: 1, Pix: []uint8{0, 70, 140, 210}}
	for width, want := range map[int][]uint8{2: {50, 160}, 4: img.Pix, 8: {0, 18, 53, 88, 123, 158, 193, 210}} {
		if got := Resize(img, img.Bounds(), width, 1); !slices.Equal(got.Pix, want) {
			t.Errorf("width %d gives %v, want %v", width, got.Pix, want)
		}
	}
}
