package kernel

// RGB converts a row of JFIF's Y, Cb and Cr, as package image/color does. All six are as long as luma.
func RGB(red, green, blue, luma, cb, cr []uint8) {
	n := len(luma)
	red, green, blue, cb, cr = red[:n], green[:n], blue[:n], cb[:n], cr[:n]
	if hasSIMD() && n >= 8 {
		rgbSIMD(red, green, blue, luma, cb, cr)
		return
	}
	for x, y := range luma {
		l, cb, cr := int32(y)*0x10101, int32(cb[x])-128, int32(cr[x])-128
		// JFIF's coefficients, times 65536.
		red[x], green[x], blue[x] = clamp(l+91881*cr), clamp(l-22554*cb-46802*cr), clamp(l+116130*cb)
	}
}

// clamp takes a level with 16 fractional bits into a byte.
func clamp(v int32) uint8 {
	if uint32(v) >= 1<<24 {
		return uint8(^(v >> 31))
	}
	return uint8(v >> 16)
}
