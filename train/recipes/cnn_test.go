package recipes_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/train/recipes"
)

func TestCNNTakesItsSizeFromCIFARAndFineTunesToOtherClasses(t *testing.T) {
	cifar, run := t.TempDir(), filepath.Join(t.TempDir(), "run")
	records := slices.Repeat([]byte{1, 2, 3, 4, 5}, 3073)
	if err := os.WriteFile(filepath.Join(cifar, "data_batch_1.bin"), records, 0o666); err != nil {
		t.Fatal(err)
	}
	job, _ := recipes.NewJob("cnn4")
	job.Data, job.Config.MinSteps, job.Config.Epochs = cifar, 0, 1
	first, err := job.Run(t.Context(), run, nil)
	if err != nil {
		t.Fatal(err)
	}
	if job, err = recipes.Default().FineTune(run, ""); err != nil {
		t.Fatal(err)
	}
	job.Count, job.Config.MinSteps, job.Config.Epochs, job.Config.Freeze = 10, 0, 1, []string{"conv1"}
	second, err := job.Train()
	if err != nil {
		t.Fatal(err)
	}
	a, b := first.Model.(*cnn.Model), second.Model.(*cnn.Model)
	if b.Settings.Size != 32 || len(a.Classes) != 10 || len(b.Classes) != 4 ||
		!slices.Equal(a.Params()[0].Data(), b.Params()[0].Data()) {
		t.Errorf("size %d, classes %q then %q; or the first layer was not kept", b.Settings.Size, a.Classes, b.Classes)
	}
}
