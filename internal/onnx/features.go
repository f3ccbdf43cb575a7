package onnx

// A FrontEnd is a model that can say in ONNX what its Encode does.
type FrontEnd interface {
	// EncodeONNX takes Uint8 images, [N, H, W, 3].
	EncodeONNX(images Value) Features
}

// Features are a batch's graph.Features. What a model does not use is left zero.
type Features struct {
	Bytes  Value // [N, ...], in Encode's order
	Floats Value // likewise, with Length an image
	Length int
	Blank  Value // Bool, [N]
}
