package data

// values returns all of an image's stored values: [Channels, Height, Width].
func values(img *Image) []float32 {
	all := make([]float32, img.Channels*img.Height*img.Width)
	for row := range img.Channels * img.Height {
		img.Row(all[row*img.Width:][:img.Width], row/img.Height, row%img.Height, 0)
	}
	return all
}

// warpDeep returns the deep image whose pixel (x, y) is img's at source(x, y), interpolated bilinearly.
// Outside img it repeats the nearest pixel. A pixel that draws on an invalid one is invalid.
func warpDeep(img *Image, width, height int, source func(x, y int) (u, v float64)) *Image {
	from, to := values(img), make([]float32, img.Channels*height*width)
	for y := range height {
		for x := range width {
			u, v := source(x, y)
			left, across := between(u, img.Width)
			top, down := between(v, img.Height)
			for c := range img.Channels {
				at := from[(c*img.Height+top)*img.Width+left:]
				value := blend(at, across)
				if down > 0 {
					value += (blend(at[img.Width:], across) - value) * float32(down) / 256
				}
				to[(c*height+y)*width+x] = value
			}
		}
	}
	return FromFloats(width, height, img.Channels, to)
}

// blend goes so many 256ths of the way from the first value to the second.
func blend(pair []float32, part int) float32 {
	if part == 0 {
		return pair[0]
	}
	return pair[0] + (pair[1]-pair[0])*float32(part)/256
}
