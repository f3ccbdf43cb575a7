package recipes

import (
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/train"
)

func cnns() []Recipe {
	all := []Recipe{
		network("lenet", "LeNet-5: two convolutions and three dense layers", 20000, 10, 0.001),
		network("cnn4", "four 3x3 convolutions, each with max pooling, and a dense layer", 20000, 15, 0.003),
		network("cnn6", "six 3x3 convolutions with batch norm, and the mean over places", 5000, 5, 0.005),
		network("resnet18", "torchvision's ResNet-18", 5000, 5, 0.001),
		network("resnet50", "torchvision's ResNet-50", 5000, 5, 0.001),
		network("resnet101", "torchvision's ResNet-101", 5000, 5, 0.001),
		network("efficientnet_b0", "torchvision's EfficientNet-B0", 5000, 5, 0.003),
	}
	for i, r := range all {
		all[i].Recognise = func(f *graph.File) bool {
			name, _ := cnn.Recognise(f)
			return name == r.Name
		}
	}
	return all
}

// network makes a recipe from the rate that suits Adam.
func network(name, summary string, count, epochs int, rate float64) Recipe {
	c := train.Defaults()
	c.Optimizer, c.Rate, c.Decay, c.Warmup, c.Clip = "adamw", rate, 0.1, 0.05, 5
	c.Epochs, c.MinSteps, c.Batch = epochs, 300, 32
	return of(Recipe{
		Name: name, Summary: summary, Data: "bars", Count: count, Config: c,
		Rates: map[string]float64{
			"sgd": 50 * rate, "momentum": 0.01, "adagrad": 0.01, "rmsprop": 0.0005, "adam": rate, "adamw": rate,
		},
	}, cnn.Defaults, func(s cnn.Settings, classes []string, seed uint64) (*cnn.Model, error) {
		return cnn.New(name, s, classes, seed)
	})
}
