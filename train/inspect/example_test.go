package inspect_test

import (
	"fmt"
	"log"

	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
)

func Example() {
	job, _ := recipes.NewJob("avs144")
	job.Count = 2000
	run, err := inspect.Train("first", job)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inspect.Formulas(run.Model.(inspect.Dendritic).Circuit()))
	// Output:
	// soma  fires when
	// 0°    E AND W
	// 45°   NE AND SW
	// 90°   N AND S
	// 135°  NW AND SE
}
