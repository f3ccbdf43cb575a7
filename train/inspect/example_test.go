package inspect_test

import (
	"fmt"
	"log"

	"github.com/striate/striate/data"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
)

func Example() {
	job, _ := recipes.NewJob("avs144")
	job.Count = 2000
	_ = job.Set("threshold=0")
	run, err := inspect.Train("first", job)
	if err != nil {
		log.Fatal(err)
	}
	model := run.Model.(inspect.Dendritic)
	forms, err := inspect.Prune(model, data.Bars(500, 2))
	if err != nil {
		log.Fatal(err)
	}
	for _, form := range forms {
		fmt.Printf("%s: %.1f\n", form.Name, form.Accuracy)
	}
	// Output:
	// trained: 1.0
	// pruned: 1.0
	// circuit: 1.0
}
