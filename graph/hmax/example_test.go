package hmax_test

import (
	"fmt"
	"log"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/hmax"
)

func ExampleModel_Learn() {
	shapes := data.Shapes(16, 1)
	m, err := hmax.New(hmax.Defaults(), shapes.Classes(), 1)
	if err == nil {
		err = m.Calibrate(shapes)
	}
	if err != nil {
		log.Fatal(err)
	}

	stripes := func(angle float64) *data.Image {
		p := data.NewPattern("grating")
		p.Angle = angle
		img, _ := p.Image()
		return img
	}
	m, err = m.Learn(hmax.NewLesson("stripes", stripes(80), stripes(90), stripes(100)))
	if err != nil {
		log.Fatal(err)
	}
	answers, err := graph.Predict(m, stripes(85))
	fmt.Println(answers[0].Label, err)
	// Output: stripes <nil>
}
