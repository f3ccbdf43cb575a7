package data

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A Dataset is a numbered collection of labelled images, made or read on
// demand. Its methods may be called from many goroutines.
type Dataset interface {
	Len() int
	// Classes names the classes. Those of a dataset of angles are [Orientations].
	Classes() []string
	// Label describes image i, without reading it.
	Label(i int) Label
	Image(i int) (*Image, error)
}

// A Label says what an image shows.
type Label struct {
	Name  string  // a file's path, or a generated image's name
	Class int     // index into the dataset's classes; -1 for an image with no orientation
	Angle float64 // degrees; NaN for no orientation, or where the classes are not angles
	// Target is where in the image the labelled object lies, or nil if that is not known.
	Target *Target
	// Tracing gives the centre lines of the image's fibres, or is nil if they are not known.
	Tracing Tracer
	// Outline gives the shape of the main object, or is nil if that is not known.
	Outline Outliner
}

// An Outliner knows which pixels of an image are its main object's.
type Outliner interface {
	// Silhouette is grey, of the image's shape though perhaps smaller, and white on the object.
	Silhouette() *Image
}

// Subset returns the images of d that have the given indices, in that order.
func Subset(d Dataset, indices []int) Dataset { return subset{d, indices} }

type subset struct {
	Dataset
	indices []int
}

func (s subset) Len() int                    { return len(s.indices) }
func (s subset) Label(i int) Label           { return s.Dataset.Label(s.indices[i]) }
func (s subset) Image(i int) (*Image, error) { return s.Dataset.Image(s.indices[i]) }

// Sample returns at most n of d's images, the same ones on every call.
func Sample(d Dataset, n int) Dataset {
	if d.Len() <= n {
		return d
	}
	return Subset(d, Random(0, "sample", 0).Perm(d.Len())[:n])
}

// Blame makes an error name the image that caused it, unless it already does.
func Blame(name string, err error) error {
	if err == nil || strings.Contains(err.Error(), name+":") {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Random returns the generator for item i of a named stream, so that an image
// does not depend on which others were made before it.
func Random(seed uint64, stream string, i int) *rand.Rand {
	for _, c := range []byte(stream) {
		seed = (seed ^ uint64(c)) * 0x100000001b3
	}
	// PCG streams with nearby seeds start alike, so mix both halves first.
	mix := rand.NewPCG(seed, uint64(i)*0x9e3779b97f4a7c15)
	mix.Uint64()
	return rand.New(rand.NewPCG(mix.Uint64(), mix.Uint64()))
}
