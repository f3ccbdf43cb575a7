package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// An Exportable model can say in ONNX what its Encode does, and package export then writes the rest. A model that
// embeds [Pixels] or [Numbers] is one.
type Exportable interface {
	// EncodeONNX declares the file's input, usually with g.Images, and returns the features of that batch.
	EncodeONNX(g *onnx.Graph) onnx.Features
}

var _, _ Exportable = Pixels{}, Numbers{}

// Pixels is the front end that only resizes an image to a square. A model embeds it for its Encode and EncodeONNX,
// and starts its Forward from Input.
type Pixels struct {
	Size int  // the square's side
	Crop bool // take the middle of an oblong image, since stretching changes its angles
}

// Encode appends [3, Size, Size] bytes. Grey becomes three equal channels.
func (s Pixels) Encode(img *data.Image, f *Features) error {
	if s.Size < 1 || img.Width < 1 || img.Height < 1 {
		return fmt.Errorf("an image of %dx%d pixels cannot be resized to %dx%[3]d", img.Width, img.Height, s.Size)
	}
	if part := img.Bounds(); img.Width != s.Size || img.Height != s.Size {
		if s.Crop {
			part = img.Square()
		}
		img = data.Resize(img, part, s.Size, s.Size)
	}
	for c := range 3 {
		f.Bytes = append(f.Bytes, img.Plane(c)...)
	}
	return nil
}

// Input returns the images, [batch, Size, Size, 3], from -1 for black to 1 for white.
func (s Pixels) Input(p *Pass) *G.Node {
	scale, shift := slices.Repeat([]float32{2. / 255}, 3), slices.Repeat([]float32{-1}, 3)
	return op.Pixels(p.Bytes("pixels", 3, s.Size, s.Size), scale, shift)
}

// EncodeONNX implements [Exportable].
func (s Pixels) EncodeONNX(g *onnx.Graph) onnx.Features {
	fit := onnx.Stretch
	if s.Crop {
		fit = onnx.Crop
	}
	return onnx.Features{Bytes: g.Images().Fitted(s.Size, fit)}
}

// Numbers is the front end that passes on what it is given, such as a row of a table, which [data.FromFloats] makes
// an image of. A model embeds it as it would [Pixels], and sets [Input.Stored]. Its ONNX file's input is "numbers",
// float32 [N, Count].
type Numbers struct {
	Count int // in each example
}

// Encode appends the image's stored values as floats, in the order of channels, rows and columns.
func (s Numbers) Encode(img *data.Image, f *Features) error {
	if n := img.Channels * img.Height * img.Width; n != s.Count {
		return fmt.Errorf("the example has %d numbers, but the model takes %d", n, s.Count)
	}
	if !img.Deep() { // Without Stored, a row arrives stretched to 8 bits.
		return errors.New("the model takes numbers, not 8-bit pixels: " +
			"use data.FromFloats, and give its Spec an Input that is Stored")
	}
	for c := range img.Channels {
		for y := range img.Height {
			img.Row(f.GrowFloats(img.Width), c, y, 0)
		}
	}
	return nil
}

// Input returns the numbers, [batch, Count].
func (s Numbers) Input(p *Pass) *G.Node { return p.Floats("numbers", s.Count) }

// EncodeONNX implements [Exportable].
func (s Numbers) EncodeONNX(g *onnx.Graph) onnx.Features {
	return onnx.Features{Floats: g.Input("numbers", onnx.Float, "N", s.Count), Length: s.Count}
}
