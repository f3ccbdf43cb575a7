package onnx

// Features are what a model's front end gives for a batch: graph.Features, in ONNX. What a model does not use is left
// zero.
type Features struct {
	Bytes  Value // [N, ...], in Encode's order
	Floats Value // likewise, with Length an image
	Length int
	Blank  Value // Bool, [N]: the front end saw nothing
	Count  Value // of the images, if Bytes and Floats may have a spare row after theirs
}

// A Map is an orientation.Map for each image of a batch.
type Map struct {
	Angle, Confidence Value // [N, H, W]
	Lengths           Value // of the cells: [N, rows, columns, bins]
	Origin            Value // Int64, [N, 2]: the y and x at which the cells start
}

// Images returns the usual input, "image": Uint8 RGB, [N, H, W, 3]. The first call declares it.
func (g *Graph) Images() Value {
	if g.images.Exists() {
		return g.images
	}
	g.images = g.Input("image", Uint8, "N", nil, nil, 3) // OpenCV cannot pool if the sides have names
	if c := g.Channel - 1; 0 <= c && c < 3 {
		// As Int64, the list could be shared with a Slice, which OpenCV cannot load.
		g.images = g.images.At(3, Const(g, Int32, []int{c, c, c}, 3))
	}
	return g.images
}
