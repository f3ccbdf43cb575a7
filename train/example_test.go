package train_test

import (
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
)

func ExampleFit() {
	model, err := avs.NewPaper(avs.PaperDefaults(), data.Orientations(), 1)
	if err != nil {
		log.Fatal(err)
	}
	config := train.Defaults()
	config.MinSteps = 300
	if _, err := train.Fit(model, data.Bars(400, 1), config); err != nil {
		log.Fatal(err)
	}
	score, err := train.Evaluate(model, data.Bars(200, 2))
	fmt.Println("above 90%:", score.Accuracy > 0.9, err)
	// Output: above 90%: true <nil>
}

// Any gorgonia solver can take the steps.
func ExampleFit_solver() {
	model, err := avs.NewPaper(avs.PaperDefaults(), data.Orientations(), 1)
	if err != nil {
		log.Fatal(err)
	}
	config := train.Defaults()
	config.MinSteps = 300
	config.Solver = G.NewAdamSolver(G.WithLearnRate(0.01))
	history, err := train.Fit(model, data.Bars(400, 1), config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("above 90%:", history[len(history)-1].Accuracy > 0.9)
	// Output: above 90%: true
}
