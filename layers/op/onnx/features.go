package onnx

// Features are what a model's front end gives for a batch: graph.Features, in ONNX. What a model does not use is left
// zero.
type Features struct {
	Bytes  Value // [N, ...], in Encode's order
	Floats Value // likewise, with Length an image
	Length int
	Blank  Value // Bool, [N]: the front end saw nothing
}

// Images returns the usual input, "image": Uint8 RGB, [N, H, W, 3]. The first call declares it.
func (g *Graph) Images() Value {
	if g.images.Exists() {
		return g.images
	}
	g.images = g.Input("image", Uint8, "N", "H", "W", 3)
	if c := g.Channel - 1; 0 <= c && c < 3 {
		g.images = g.images.At(3, g.List(c, c, c))
	}
	return g.images
}

// Resize is data.Resize for images, [N, C, H, W]. The lengths are as in [Graph.List]. The result is Float, and is
// rounded as data.Resize rounds: by just over a half, so that ties go up however they were summed.
func (x Value) Resize(height, width any) Value {
	y := x.Cast(Float).Op("Resize", nil, nil, x.g.List(height, width), Attr("axes", []int{2, 3}),
		Attr("mode", "linear"), Attr("antialias", 1), Attr("exclude_outside", 1))
	return y.Add(0.5013).Op("Floor")
}
