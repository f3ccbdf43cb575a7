// Package avs holds the artificial visual system of Chen, Qiu, Hua, Todo and
// Tang, "Learning orientation detection system and its application to RGB
// images", and our extension of it.
//
// [Paper] is the model of that paper, avs144. It leaves most numbers out, and
// these choices are ours:
//   - k = 5 in the synapse, and O = sigmoid(10 (V - 0.5)) in the soma;
//   - 144 parameters read as 4 somas x 2 branches x 9 synapses x (w, q), shared by the channels;
//   - the centre's brightness in a few levels, and the form of the cone AND;
//   - windows without contrast are silenced, and training starts with one soma's
//     weights turned to give the other three. Without these it learns slowly;
//   - salt and pepper is mended, and a shaded image has its own scale and thresholds.
//
// The others are our own. [Field], avs-map, gives the angle at each pixel, and
// [Detector], avs, one angle for an image, with a confidence. They share a front
// end with the paper's stages. [Bank], avs-bank, is a smaller and quicker detector.
package avs
