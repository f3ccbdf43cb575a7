//go:build !purego

package kernel

//go:noescape
func addColumnsNEON(s, t, x, y, b *float32, n, k, stride int)
