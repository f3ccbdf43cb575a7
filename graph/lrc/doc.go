// Package lrc holds the networks with long-range horizontal connections of Baek,
// Park and Paik ("Long range horizontal connectivity: cost-effective circuit for
// natural image perception", a poster; see also Neural Networks 134, 2021).
//
// A [Model] has three layers: the image, a sheet of units with sparse lateral
// links, and the classes. It pays for the length of those links, and loses the weak
// ones as it trains. A [CNN] has them as dilated skip connections.
//
// The poster gives the penalty but no sizes, rates, pruning rule or accuracies, so
// all of those are ours. So is the one step in which activity crosses the lateral links.
// Nor does it say whether the classes see the whole sheet or converge on a part of it, so that is a setting.
package lrc
