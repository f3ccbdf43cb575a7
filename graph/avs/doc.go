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
// [Bank], avs, runs the same dendrites at several thresholds and scales, and
// gives a continuous angle with a confidence. It is not from the paper.
package avs
