package data

import (
	"cmp"
	"fmt"
	"slices"
)

// Folds divides d for cross-validation: each image is in the Test of one of the k folds, and the Train of the others.
// Each class is spread evenly over the folds, and images stay together as in [Split].
func Folds(d Dataset, k int, seed uint64) ([]Source, error) {
	groups, byClass := group(d, seed, func(i int) uint64 { return storedFingerprint(d, i) })
	if count := len(slices.Concat(byClass...)); k < 2 || k > count {
		return nil, fmt.Errorf("%d folds cannot be made: give from 2 to %d, the number of different examples or stacks",
			k, count)
	}
	sizes := make([]int, d.Len())
	for i := range sizes {
		sizes[groups.find(i)]++
	}
	foldOf, total := make([]int, d.Len()), make([]int, k)
	for _, members := range byClass {
		// Each group, from the largest, joins the fold that has least of its class, and then least in all.
		slices.SortStableFunc(members, func(a, b int) int { return sizes[b] - sizes[a] })
		ofClass := make([]int, k)
		for _, member := range members {
			least := 0
			for fold := range k {
				if cmp.Or(ofClass[fold]-ofClass[least], total[fold]-total[least]) < 0 {
					least = fold
				}
			}
			foldOf[member] = least
			ofClass[least] += sizes[member]
			total[least] += sizes[member]
		}
	}
	folds := make([]Source, k)
	for fold := range folds {
		folds[fold].Train, folds[fold].Test = partition(d, func(i int) bool { return foldOf[groups.find(i)] == fold })
	}
	return folds, nil
}
