package cnn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/striate/striate/graph"
)

func TestStateDictsAreKnownUnderAWrapperAndTimmIsNamed(t *testing.T) {
	holding := func(name string) *graph.File {
		return &graph.File{Tensors: map[string]safetensors.TensorView{name: {}}}
	}
	if name, _ := Recognise(holding("_orig_mod.module.layer4.1.conv2.weight")); name != "resnet18" {
		t.Errorf("a wrapped ResNet-18 was taken for %q", name)
	}
	err := new(Model).Init(holding("module.conv_stem.weight"))
	if !strings.Contains(fmt.Sprint(err), "timm's names") {
		t.Errorf("timm's EfficientNet gave %v", err)
	}
}
