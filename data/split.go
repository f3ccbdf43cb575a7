package data

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"path/filepath"
	"slices"

	"github.com/striate/striate/internal/parallel"
)

// Split holds out the given share of each class, chosen at random. Images with the same pixels stay together, and so
// do labels with one name, such as the objects of an image or the pages of a stack. Such a group counts as one image,
// of one class. Every class keeps at least one group for training.
//
// It reads each image once, unless one of this package's generators draws it.
func Split(d Dataset, share float64, seed uint64) (train, test Dataset) {
	return split(d, share, seed, func(i int) uint64 { return storedFingerprint(d, i) })
}

// storedFingerprint is [fingerprint], or 0 for a generated image, which has no copies.
func storedFingerprint(d Dataset, i int) uint64 {
	if isGenerated(d, i) {
		return 0
	}
	return fingerprint(d, i)
}

// group unites the images that have one name, or one fingerprint other than 0. It also lists the groups' roots in
// random order, for no class and then for each.
func group(d Dataset, seed uint64, fingerprint func(i int) uint64) (groups disjointSets, byClass [][]int) {
	n := d.Len()
	names, classes, prints := make([]string, n), make([]int, n), make([]uint64, n)
	parallel.For(n, func(i int) {
		label := d.Label(i)
		names[i], classes[i], prints[i] = label.Name, label.Class, fingerprint(i)
	})
	groups = newDisjointSets(n)
	uniteEqual(groups, names)
	uniteEqual(groups, prints)

	// A group takes the class of its first image to be drawn.
	byClass, drawn := make([][]int, len(d.Classes())+1), make([]bool, n)
	for _, i := range Random(seed, "split", 0).Perm(n) {
		if group := groups.find(i); !drawn[group] {
			drawn[group] = true
			byClass[classes[i]+1] = append(byClass[classes[i]+1], group)
		}
	}
	return groups, byClass
}

// split holds out a share of the groups of each class.
func split(d Dataset, share float64, seed uint64, fingerprint func(i int) uint64) (train, test Dataset) {
	if share <= 0 {
		return d, Subset(d, nil)
	}
	groups, byClass := group(d, seed, fingerprint)
	heldOut := make([]bool, d.Len())
	seen, held := 0, 0
	for _, members := range byClass {
		// Rounding the running total keeps the share right when classes are small.
		seen += len(members)
		due := int(math.Round(share*float64(seen))) - held
		for _, group := range members[:max(0, min(due, len(members)-1))] {
			heldOut[group] = true
			held++
		}
	}
	return partition(d, func(i int) bool { return heldOut[groups.find(i)] })
}

// partition returns the images that are not picked, and those that are.
func partition(d Dataset, pick func(i int) bool) (rest, picked Dataset) {
	var no, yes []int
	for i := range d.Len() {
		if pick(i) {
			yes = append(yes, i)
		} else {
			no = append(no, i)
		}
	}
	return Subset(d, no), Subset(d, yes)
}

// disjointSets is a union-find forest: the parent of each element.
type disjointSets []int

func newDisjointSets(n int) disjointSets {
	parents := make(disjointSets, n)
	for i := range parents {
		parents[i] = i
	}
	return parents
}

// find returns the root of i's set, and halves the path to it.
func (parents disjointSets) find(i int) int {
	for parents[i] != i {
		parents[i] = parents[parents[i]]
		i = parents[i]
	}
	return i
}

// uniteEqual unites the elements that have one key, unless it is the zero value.
func uniteEqual[K comparable](parents disjointSets, keys []K) {
	var zero K
	first := map[K]int{}
	for i, key := range keys {
		if j, seen := first[key]; seen {
			parents[parents.find(i)] = parents.find(j)
		} else if key != zero {
			first[key] = i
		}
	}
}

// An Overlap is what a test set shares with a training set: images with the same pixels, or from the same file.
type Overlap struct {
	Count       int     // of such test images
	Test, Train string  // the names of the first of them, and of its match
	Rest        Dataset // the training images that match none
}

// FindOverlap compares two datasets. It reads each image once.
func FindOverlap(train, test Dataset) Overlap {
	if train.Len() == 0 || test.Len() == 0 {
		return Overlap{Rest: train}
	}
	if isGenerated(train, 0) && isGenerated(test, 0) && differentStreams(train, test) {
		return Overlap{Rest: train}
	}
	trained, tested := identities(train), identities(test)
	inTrain, inTest := indexOf(trained), indexOf(tested)
	var overlap Overlap
	for i, id := range tested {
		j, found := id.findIn(inTrain)
		if !found {
			continue
		}
		if overlap.Count++; overlap.Count == 1 {
			overlap.Test, overlap.Train = test.Label(i).Name, train.Label(j).Name
		}
	}
	overlap.Rest, _ = partition(train, func(i int) bool {
		_, found := trained[i].findIn(inTest)
		return found
	})
	return overlap
}

// An identity is an image's fingerprint, and a hash of its file's path. Either is 0 if there is none.
type identity [2]uint64

func identities(d Dataset) []identity {
	ids := make([]identity, d.Len())
	parallel.For(len(ids), func(i int) {
		ids[i][0] = fingerprint(d, i)
		if page, ok := pageOf(d, i); ok {
			path, _ := filepath.Abs(page.Name)
			ids[i][1] = maphash.String(hashSeed, path)
		}
	})
	return ids
}

// indexOf gives, for each hash, the first image that has it.
func indexOf(ids []identity) map[uint64]int {
	index := map[uint64]int{}
	for i, id := range slices.Backward(ids) {
		index[id[0]], index[id[1]] = i, i
	}
	delete(index, 0)
	return index
}

func (id identity) findIn(index map[uint64]int) (int, bool) {
	if i, found := index[id[0]]; found {
		return i, true
	}
	i, found := index[id[1]]
	return i, found
}

// differentStreams reports whether two generated sets come from different generators or seeds. They then share no
// picture: each has more than 40 random bits.
func differentStreams(a, b Dataset) bool {
	a, _ = origin(a, 0)
	b, _ = origin(b, 0)
	return fingerprint(a, 0) != fingerprint(b, 0)
}

func isGenerated(d Dataset, i int) bool {
	d, _ = origin(d, i)
	switch d.(type) {
	case *generated, *micrographs:
		return true
	}
	return false
}

// pageOf returns the file and page that image i is, if it is one.
func pageOf(d Dataset, i int) (page, bool) {
	d, i = origin(d, i)
	if set, ok := d.(fileSet); ok {
		return set.pages[i], true
	}
	return page{}, false
}

// origin follows image i through the datasets that only pick, join or relabel images.
func origin(d Dataset, i int) (Dataset, int) {
	switch d := d.(type) {
	case subset:
		return origin(d.Dataset, d.indices[i])
	case joined:
		return origin(d.locate(i))
	case angled:
		return origin(d.Dataset, i)
	}
	return d, i
}

var hashSeed = maphash.MakeSeed()

// fingerprint is a hash of image i's size and pixels. It is 0 for an image that cannot be read, which is reported when
// it is used, and for a stack's blank page, which would tie unrelated stacks together.
// A file is read for it only once, however often its dataset is split or compared.
func fingerprint(d Dataset, i int) uint64 {
	d, i = origin(d, i)
	set, ok := d.(fileSet)
	if !ok {
		return hashImage(d, i)
	}
	if set.prints[i].Load() == 0 {
		set.prints[i].Store(hashImage(set, i))
	}
	return set.prints[i].Load()
}

func hashImage(d Dataset, i int) uint64 {
	img, err := d.Image(i)
	if err != nil || img == nil || img.Bounds().Empty() {
		return 0
	}
	pixels, size := canonical(img)
	if page, _ := pageOf(d, i); page.stacked && repeats(pixels, size) {
		return 0
	}
	if plane := img.Width * img.Height * size; len(pixels) > plane && repeats(pixels, plane) {
		pixels = pixels[:plane] // grey, stored as colour
	}
	type picture struct {
		width, height int
		pixels        uint64
	}
	return maphash.Comparable(hashSeed, picture{img.Width, img.Height, maphash.Bytes(hashSeed, pixels)})
}

// repeats reports whether b is its first n bytes over and over.
func repeats(b []byte, n int) bool { return bytes.Equal(b[n:], b[:len(b)-n]) }

// canonical returns an image's values in one form whatever their file's type, and the bytes that each takes.
func canonical(img *Image) (pixels []byte, size int) {
	if !img.Deep() {
		return img.Pix, 1
	}
	stored := values(img)
	// An 8-bit picture is widened either as it is, or by 257, which takes 255 to 65535.
	for _, gain := range []float32{1, 257} {
		if !slices.ContainsFunc(stored, func(v float32) bool { return float32(uint8(v/gain))*gain != v }) {
			pixels = make([]byte, len(stored))
			for i, v := range stored {
				pixels[i] = uint8(v / gain)
			}
			return pixels, 1
		}
	}
	pixels, _ = binary.Append(nil, binary.LittleEndian, stored)
	return pixels, 4
}
