package survey_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/avs/survey"
)

func ExampleRun() {
	dir, _ := os.MkdirTemp("", "study")
	defer os.RemoveAll(dir)
	stripes := make([]float32, 64*64)
	for i := range stripes {
		stripes[i] = float32(math.Sin(float64(i%64+i/64) / 2))
	}
	file, _ := os.Create(filepath.Join(dir, "stripes.tif"))
	_ = data.FromFloats(64, 64, 1, stripes).WriteTIFF(file, "")
	file.Close()

	mapper, err := survey.NewOrientation(avs.DefaultField(), 0)
	if err != nil {
		log.Panic(err)
	}
	options := survey.Options{Save: []string{"map", "tiff"}}
	rows, err := survey.Run(context.Background(), filepath.Join(dir, "maps"), mapper, options, dir)
	if err != nil {
		log.Panic(err)
	}
	for _, row := range rows {
		fmt.Printf("%s: %.0f degrees\n", row.Output, row.Result.(survey.Statistics).Angle)
	}
	// Output: stripes: 45 degrees
}
