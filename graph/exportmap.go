package graph

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/layers/op/onnx"
)

// An ExportableMap is a model that answers at each pixel of an image of any size, and can say so in ONNX.
type ExportableMap interface {
	Model
	// Map gives the angles and confidence of an image.
	Map(*data.Image) (*orientation.Map, error)
	// MapONNX does the same for Float images, [N, H, W, C], in operators of opset 17.
	MapONNX(images onnx.Value, translate Translator) onnx.Map
}

// A Translator returns some nodes in ONNX, given those that they follow from. What depends on none of those is
// computed and stored.
type Translator func(given map[*G.Node]onnx.Value, wanted ...*G.Node) []onnx.Value
