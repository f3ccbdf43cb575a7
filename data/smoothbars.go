package data

import "github.com/striate/striate/internal/stimuli"

// SmoothBars generates grey 32 x 32 pictures of one anti-aliased bar, at each of eight orientations
// in turn. The bar is 10 to 24 pixels long and 1 to 3 wide, and at least 40 grey levels darker or
// lighter than the ground. The noise has a deviation of up to 6 levels.
func SmoothBars(n int, seed uint64) Dataset {
	names := []string{"000.0", "022.5", "045.0", "067.5", "090.0", "112.5", "135.0", "157.5"} // degrees, which sort
	return generateClasses("smooth-bars", n, names, func(i, class int) *stimuli.Image {
		return stimuli.SmoothBar(Random(seed, "smooth-bars", i), 22.5*float64(class))
	})
}
