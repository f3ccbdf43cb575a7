package avs_test

import (
	"fmt"
	"log"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph/avs"
)

func ExampleMapper() {
	mapper, err := avs.NewMapper(avs.DefaultField(), avs.DefaultWindow)
	if err != nil {
		log.Fatal(err)
	}
	stripes := data.NewImage(100, 100, 1)
	for i := range stripes.Pix {
		stripes.Pix[i] = uint8((i%100 + i/100) / 6 % 2 * 200)
	}
	field, err := mapper.Map(stripes)
	if err != nil {
		log.Fatal(err)
	}
	summary, _ := field.Summarise(orientation.Region{})
	fmt.Printf("angle %.0f, order %.2f, %d peak\n", summary.Angle, summary.Order, len(summary.Peaks))
	// Output: angle 45, order 1.00, 1 peak
}
