package data

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// inMemory is a dataset of two classes in turn, with a name for each image.
type inMemory []*Image

func (d inMemory) Len() int                    { return len(d) }
func (d inMemory) Classes() []string           { return []string{"a", "b"} }
func (d inMemory) Image(i int) (*Image, error) { return d[i], nil }
func (d inMemory) Label(i int) Label {
	return Label{Name: fmt.Sprint(i), Class: i % 2, Angle: math.NaN()}
}

// encodings are one picture, whose first pixel is its number, in grey, in colour, and widened both ways.
func encodings(number int) []*Image {
	v := float32(number)
	return []*Image{
		{Width: 2, Height: 1, Channels: 1, Pix: []uint8{uint8(number), 200}},
		{Width: 2, Height: 1, Channels: 3, Pix: slices.Repeat([]uint8{uint8(number), 200}, 3)},
		FromFloats(2, 1, 1, []float32{v, 200}),
		FromFloats(2, 1, 1, []float32{257 * v, 257 * 200}),
	}
}

func TestCopiesStayOnOneSide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d inMemory
		numberOf := map[*Image]int{}
		for i, number := range rapid.SliceOfN(rapid.IntRange(0, 30), 20, 80).Draw(t, "pictures") {
			d = append(d, encodings(number)[i%4])
			numberOf[d[i]] = number
		}
		train, test := Split(d, 0.3, rapid.Uint64().Draw(t, "seed"))
		trained, tested := map[int]bool{}, map[int]bool{}
		for i := range train.Len() {
			img, _ := train.Image(i)
			trained[numberOf[img]] = true
		}
		for i := range test.Len() {
			img, _ := test.Image(i)
			tested[numberOf[img]] = true
			if trained[numberOf[img]] {
				t.Fatalf("picture %d is on both sides", numberOf[img])
			}
		}
		due := 0.3 * float64(len(trained)+len(tested))
		if train.Len()+test.Len() != len(d) || math.Abs(float64(len(tested))-due) > 1.5 {
			t.Fatalf("%d pictures are kept and %d held out", len(trained), len(tested))
		}
	})
}

func TestOverlapCountsTestImages(t *testing.T) {
	tall := &Image{Width: 1, Height: 2, Channels: 1, Pix: []uint8{1, 200}}
	train := inMemory{encodings(1)[0], encodings(2)[0], encodings(2)[1]}
	test := inMemory{tall, encodings(2)[3], encodings(3)[0], encodings(2)[2]}
	if got := FindOverlap(train, test); got.Count != 2 || got.Test != "1" || got.Train != "1" || got.Rest.Len() != 1 {
		t.Errorf("got %+v", got)
	}
	for seed, want := range map[uint64]int{1: 4, 2: 0} {
		if got := FindOverlap(Bars(9, 1), Subset(Bars(20, seed), []int{12, 8, 7, 6, 5})); got.Count != want {
			t.Errorf("seed %d: %d in common", seed, got.Count)
		}
	}
}

func TestAFileIsReadOnceForAllItsSplits(t *testing.T) {
	const picture = "P5 3 3 255\n123456789"
	dir := makeTree(t, map[string]string{"a/1.pgm": picture, "b/2.pgm": picture})
	source, err := DefaultReader().Folder(dir)
	if err != nil {
		t.Fatal(err)
	}
	Split(source.Train, 0.5, 1)
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if FindOverlap(Subset(source.Train, []int{0}), Subset(source.Train, []int{1})).Count != 1 {
		t.Error("the pixels were read again")
	}
}
