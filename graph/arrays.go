package graph

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
)

// MetadataArray is the entry of an .npz file that holds the model's metadata, as a JSON object in a string.
const MetadataArray = "__metadata__"

// arrayFormats are the forms of package export that can be edited elsewhere and read back.
var arrayFormats = map[string]func(f *File, contents []byte) error{
	".npz":  (*File).parseNPZ,
	".json": (*File).parseJSON,
}

// readArrays reads a file in one of the arrayFormats.
func readArrays(path string, parse func(*File, []byte) error) (*File, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Metadata: map[string]string{}, Tensors: map[string]safetensors.TensorView{}, edited: true}
	if err := parse(f, contents); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) parseNPZ(contents []byte) error {
	arrays, err := npy.ReadZip(contents)
	for i := 0; err == nil && i < len(arrays); i++ {
		if a := arrays[i]; a.Name != MetadataArray {
			err = f.putArray(a)
		} else if err = f.parseMetadata([]byte(a.Text)); err != nil {
			err = fmt.Errorf("%s must be the JSON string that was exported: %w", a.Name, err)
		}
	}
	return err
}

// parseMetadata reads a JSON object. As in a safetensors file, a value that is not a string is kept as JSON.
func (f *File) parseMetadata(object []byte) error {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(object, &fields)
	delete(fields, "tensors")
	for key, raw := range fields {
		text := string(raw)
		_ = json.Unmarshal(raw, &text) // which leaves any other value as it is
		f.Metadata[key] = text
	}
	return err
}

// notJSON matches what Python's json module writes in a list for a number that is not finite.
var notJSON = regexp.MustCompile(`([\[,]\s*)(NaN|-?Infinity)`)

func (f *File) parseJSON(contents []byte) error {
	if !json.Valid(contents) { // so that the error can name the tensor
		contents = notJSON.ReplaceAll(contents, []byte(`$1"NaN"`))
	}
	var file struct {
		Tensors map[string]json.RawMessage `json:"tensors"`
	}
	if err := json.Unmarshal(contents, &file); err != nil {
		return fmt.Errorf("not a model in JSON: %w", err)
	}
	if len(file.Tensors) == 0 {
		return errors.New(`not a model in JSON: it has no "tensors"`)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Tensors)) {
		a, err := parseTensor(file.Tensors[name])
		if a.Name = name; err != nil {
			return fmt.Errorf("tensor %q: %w", name, err)
		}
		if err := f.putArray(a); err != nil {
			return err
		}
	}
	return f.parseMetadata(contents)
}

// parseTensor reads a shape and its data. The list may be flat, or nested as NumPy's tolist gives it.
func parseTensor(object []byte) (npy.Array, error) {
	var t struct {
		Shape []int           `json:"shape"`
		Data  json.RawMessage `json:"data"`
	}
	if json.Unmarshal(object, &t) != nil {
		return npy.Array{}, errors.New(`it must be an object with a "shape" and a list of "data"`)
	}
	a := npy.Array{Shape: t.Shape}
	between := func(r rune) bool { return strings.ContainsRune("[],\" \t\r\n", r) }
	for word := range bytes.FieldsFuncSeq(t.Data, between) {
		x, err := strconv.ParseFloat(string(word), 32)
		if errors.Is(err, strconv.ErrSyntax) { // one that is too large is infinite
			return a, fmt.Errorf("%.20q is not a number", word)
		}
		a.Data = append(a.Data, float32(x))
	}
	return a, nil
}

// putArray adds a tensor, if all its numbers are there and are finite.
func (f *File) putArray(a npy.Array) error {
	if err := npy.CheckShape(a.Shape, a.Data); err != nil {
		return fmt.Errorf("tensor %q: %w", a.Name, err)
	}
	if i := kernel.FirstNotFinite(a.Data); i >= 0 {
		index := make([]int, len(a.Shape))
		for axis, n := range slices.Backward(a.Shape) {
			index[axis], i = i%n, i/n
		}
		return fmt.Errorf("tensor %q holds NaN, or a number too large for float32, at %v", a.Name, index)
	}
	f.put(a.Name, a.Shape, a.Data)
	return nil
}

// Bare reports whether the file is an .npz or .json of weights alone, which does not say what model they are for.
func (f *File) Bare() bool { return f.edited && f.Metadata["format"] == "" }

// Fill gives m all its weights from the file. If that is an .npz or .json, it may hold no
// other tensor: an edit under a mistyped name would otherwise be lost without a word.
func (f *File) Fill(m Model) error {
	if f.edited {
		if err := f.checkNames(m.Params()); err != nil {
			return fmt.Errorf("%s: for the model %s: %w", f.Path, m.Spec().Name, err)
		}
	}
	return f.Get(m.Params())
}

func (f *File) checkNames(params []*layers.Param) error {
	var paths []string
	for _, p := range params {
		paths = append(paths, p.Path)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Tensors)) {
		if slices.Contains(paths, name) {
			continue
		}
		if len(paths) > 20 { // too many to read
			paths = append(paths[:20], "...")
		}
		return settings.Unknown("tensor", name, paths)
	}
	return nil
}
