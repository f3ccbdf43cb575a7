package recipes_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

// Train the paper's detector, save it, load it and ask it about a new bar.
func Example() {
	dir := must(os.MkdirTemp("", "striate"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "model.safetensors")

	model := must(avs.NewPaper(avs.PaperDefaults(), data.Orientations(), 1))
	must(train.Fit(model, data.Bars(1000, 1), train.Defaults()))
	if err := graph.Save(model, path); err != nil {
		panic(err)
	}
	loaded := must(recipes.Load(path))
	bar := must(data.Bars(4, 2).Image(1)) // or data.Read("photo.jpg")
	for _, m := range []graph.Model{loaded, avs.Default()} {
		fmt.Printf("%s: %.0f degrees\n", m.Spec().Name, must(graph.Predict(m, bar))[0].Angle)
	}
	// Output:
	// avs144: 45 degrees
	// avs: 45 degrees
}

// A job is what the command runs: any model, by name, with its own defaults.
func ExampleJob() {
	job := must(recipes.NewJob("avs144"))
	job.Count = 1250
	if err := job.Set("optimizer=rmsprop"); err != nil {
		panic(err)
	}
	result := must(job.Train())
	fmt.Println(result.Test.Count, result.Test.Accuracy > 0.97)
	// Output: 250 true
}
