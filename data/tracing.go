package data

// A Tracer gives the centre lines of an image's fibres, made or read on demand.
type Tracer interface{ Trace() ([]Point, error) }

// A Point is a place on a fibre's centre line.
type Point struct {
	X, Y     float32 // pixels right and down from the top left pixel's centre
	Angle    float32 // degrees
	Length   float32 // of the fibre that the point stands for, in pixels
	Width    float32 // of the fibre, in pixels; 0 if unknown
	Crossing bool    // another fibre crosses here
}
