package cnn

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// timmMark is a tensor of timm's EfficientNets. Its ResNets have torchvision's names.
const timmMark = "conv_stem.weight"

// Recognise names the network of which f seems to be a PyTorch state dict.
func Recognise(f *graph.File) (name string, ok bool) {
	tensors := unwrapped(f).Tensors
	for _, a := range architectures {
		if _, ok := tensors[a.mark]; ok && a.mark != "" {
			return a.name, true
		}
	}
	if _, ok := tensors[timmMark]; ok { // so that Init can say what is wrong
		return "efficientnet_b0", true
	}
	return "", false
}

// wrappers is what DataParallel, torch.compile and Lightning put before the name of every tensor.
var wrappers = regexp.MustCompile(`^((module|_orig_mod|model)\.)+`)

// unwrapped returns the file with its tensors named as the network itself names them.
func unwrapped(f *graph.File) *graph.File {
	out := *f
	out.Tensors = map[string]safetensors.TensorView{}
	for name, t := range f.Tensors {
		out.Tensors[wrappers.ReplaceAllString(name, "")] = t
	}
	if len(out.Tensors) < len(f.Tensors) { // It holds two networks.
		return f
	}
	return &out
}

// Init takes the weights of a model file, or of a torchvision state dict saved
// as safetensors. If the file has other classes, or for torchvision another
// number of them, the classifier stays as it is.
func (m *Model) Init(f *graph.File) error {
	if _, ok := Recognise(f); ok {
		return m.initFromTorch(unwrapped(f))
	}
	if _, err := f.Model(); err != nil {
		return err
	}
	if !f.Knows(m.Classes) {
		return f.Get(m.params)
	}
	return f.Get(m.Params())
}

func (m *Model) initFromTorch(f *graph.File) error {
	if _, ok := f.Tensors[timmMark]; ok {
		return fmt.Errorf("%s: its tensors have timm's names, such as %s, and only torchvision's are read: "+
			"save the state dict of torchvision.models.%s", f.Path, timmMark, m.name)
	}
	known := map[string]bool{}
	for _, p := range m.Params() {
		known[torchName(p)] = true
	}
	for _, name := range slices.Sorted(maps.Keys(f.Tensors)) {
		if !known[name] && !strings.HasSuffix(name, ".num_batches_tracked") {
			return fmt.Errorf("%s: not torchvision's %s, which has no tensor %s", f.Path, m.name, name)
		}
	}
	params := m.params
	if slices.Equal(f.Tensors[torchName(m.Classifier.B)].Shape(), []uint64{uint64(len(m.Classes))}) {
		params = m.Params()
	}
	for _, p := range params {
		if err := getFromTorch(f, p); err != nil {
			return err
		}
	}
	return nil
}

var torchLeaves = map[string]string{"w": "weight", "b": "bias", "mean": "running_mean", "var": "running_var"}

func torchName(p *layers.Param) string {
	layer, leaf := path.Split(p.Path)
	return strings.ReplaceAll(layer, "/", ".") + torchLeaves[leaf]
}

// getFromTorch reads [outputs, inputs, rows, columns] as [rows, columns, inputs, outputs].
func getFromTorch(f *graph.File, p *layers.Param) error {
	name, shape := torchName(p), p.Value.Shape()
	if len(shape) == 1 {
		return f.Get([]*layers.Param{{Path: name, Value: p.Value}})
	}
	inputs, outputs := shape[len(shape)-2], shape[len(shape)-1]
	theirs := append([]int{outputs, inputs}, shape[:len(shape)-2]...)
	if len(shape) == 2 && len(f.Tensors[name].Shape()) == 4 { // a dense layer, held as a 1 x 1 convolution
		theirs = append(theirs, 1, 1)
	}
	t := &layers.Param{Path: name, Value: op.Zeros(theirs...)}
	if err := f.Get([]*layers.Param{t}); err != nil {
		return err
	}
	taps := len(p.Data()) / (inputs * outputs)
	for i := range inputs {
		kernel.Transpose(p.Data()[i*outputs:], t.Data()[i*taps:], outputs, taps, inputs*outputs, inputs*taps)
	}
	return nil
}
