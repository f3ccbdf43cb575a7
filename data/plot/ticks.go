package plot

import (
	"math"
	"strconv"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// roundTicks marks up to seven multiples of 1, 2 or 5 times a power of ten.
// Half a turn, which can only be an axis of degrees, is marked in 45s.
func roundTicks(low, high float64) (ticks []gonum.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6.001 {
			step *= factor
		}
	}
	if low == 0 && high == 180 {
		step = 45
	}
	for i := range 7 {
		if x := (math.Ceil(low/step-1e-6) + float64(i)) * step; x <= high+step*1e-6 {
			ticks = append(ticks, gonum.Tick{Value: max(low, min(x, high)), Label: label(x, 7)})
		}
	}
	return ticks
}

func label(x float64, digits int) string {
	if x == 0 {
		return "0" // never -0
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// logTicks marks powers of ten and, in a narrow range, their doubles and halves.
func logTicks(low, high float64) (ticks []gonum.Tick) {
	if high < 5*low {
		return roundTicks(low, high)
	}
	every := 1 + int(math.Log10(high/low))/7
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, factor := range []float64{1, 2, 5} {
			x := factor * math.Pow10(power)
			if low <= x && x <= high && power%every == 0 && (factor == 1 || high < 200*low) {
				ticks = append(ticks, gonum.Tick{Value: x, Label: label(x, 1)})
			}
		}
	}
	return ticks
}

// LogY gives the figure's axes a logarithmic y, if all its values are positive, and returns it.
func (f *Figure) LogY() *Figure {
	if f.Plot == nil || !(0 < f.Plot.Y.Min && f.Plot.Y.Min < f.Plot.Y.Max) {
		return f
	}
	y, paint := &f.Plot.Y, f.paint
	y.Scale, y.Tick.Marker = gonum.LogScale{}, gonum.TickerFunc(logTicks)
	// Gonum makes room for the label at the arithmetic mean, near the top, and so shortens the axis.
	name, style := y.Label.Text, Text(labelSize)
	y.Label.Text, style.Rotation = " ", math.Pi/2
	f.paint = func(c draw.Canvas) {
		paint(c)
		c.FillText(style, vg.Point{X: c.Min.X + margin + labelSize/2, Y: c.Center().Y + margin}, name)
	}
	return f
}

// LogX gives the figure's axes a logarithmic x, if all its values are positive, and returns it.
func (f *Figure) LogX() *Figure {
	if f.Plot != nil && 0 < f.Plot.X.Min && f.Plot.X.Min < f.Plot.X.Max {
		f.Plot.X.Scale, f.Plot.X.Tick.Marker = gonum.LogScale{}, gonum.TickerFunc(logTicks)
	}
	return f
}

// nameTicks marks 0, 1, 2 and so on with names.
func nameTicks(names []string) (ticks gonum.ConstantTicks) {
	for i, name := range names {
		ticks = append(ticks, gonum.Tick{Value: float64(i), Label: name})
	}
	return ticks
}
