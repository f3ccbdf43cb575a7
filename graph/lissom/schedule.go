package lissom

// A Schedule is a setting's values at even intervals from the first step to the
// last, joined by straight lines. One value is a constant.
type Schedule []float64

// At is the value when this share of training, from 0 to 1, is done.
func (s Schedule) At(progress float64) float64 {
	x := progress * float64(len(s)-1)
	i := int(x)
	return s[i] + (x-float64(i))*(s[min(i+1, len(s)-1)]-s[i])
}
