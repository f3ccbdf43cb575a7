package export_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/export"
)

func ExampleSave() {
	dir, err := os.MkdirTemp("", "export")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	m, _ := avs.NewPaper(avs.PaperDefaults(), data.Orientations(), 1)
	fmt.Println(export.Save(m, filepath.Join(dir, "model.onnx")))
	fmt.Println(export.Save(m, filepath.Join(dir, "model.pt")))
	// Output:
	// <nil>
	// unknown extension ".pt": choose from .csv, .dot, .json, .npz, .onnx, .safetensors
}
