// Package hmax holds the model of object recognition of Riesenhuber and Poggio
// (1999), at the sizes of Serre et al. (2007). Simple cells, which match a
// template, alternate with complex cells, which take a maximum:
//
//	S1  Gabor filters, 16 sizes by 4 angles
//	C1  their maximum over two sizes and a window, in 8 bands
//	S2  the distance from each patch of C1 to prototypes imprinted from pictures
//	C2  each prototype's best match, anywhere
//	IT  units tuned to stored views, and a probability for each object
//
// [Published] follows the source. In [Defaults] these are ours:
//   - the four cells at each place of C1 are normalised together, and each band has a silent margin;
//   - half of the prototypes are whitened;
//   - an object's score is a weighted sum of the view-tuned units, and not the
//     maximum over its own, and it is calibrated on views that are left out.
//
// Ours too are the widths of the Gaussians, the repeated border and the floor
// under S1's norm, the scaling of C2 by its spread, the weighing of an object
// that is added by [Model.Learn], and the tuning of prototypes by gradient.
package hmax
