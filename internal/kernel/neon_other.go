//go:build !arm64 || purego

package kernel

func addColumnsNEON(_, _, _, _, _ *float32, _, _, _ int) { panic("no assembly") }
