// Package lissom holds two models of how the maps of the primary visual cortex
// organise themselves: RF-LISSOM, after Valko (2004) and Miikkulainen, Bednar,
// Choe and Sirosh, and its successor GCAL, after Stevens, Law, Antolík and Bednar
// (2013). Both are a [Sheet] that learns by Hebb's rule, without labels or
// gradients. Gratings measure the [Map] that it grows.
//
// Departures from Valko, whose own settings are [SourceDefaults] and [OcularDefaults]:
//   - Those settings give blunt tuning and a map that the retina's edges dominate, so
//     [Defaults] widens the retina and the lateral links, shrinks the excitatory
//     ones through training, settles longer and ends at higher thresholds.
//   - The initial lateral weights are read as Gaussians of distance, with sigmas 2.4 and 15.
//   - The spots' width of 5, for ocular dominance, is read as their diameter.
//   - Links are pruned below an even share of their field, not below 0.043.
//
// Departures from Stevens et al.:
//   - The cortex has density 49, not 98.
//   - The spectrum's ring is found by its centroid, not by fitting a curve.
//
// In both, stimuli have 8 bits.
package lissom
