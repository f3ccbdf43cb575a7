//go:build !arm64 || purego

package kernel

// NEON reports whether products run on ARM's vectors.
const NEON = false

func addColumns(_, _, _, _, _ []float32, _ int) int { return 0 }
