package graph

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
)

// Version is that of the model files and runs that this release writes. Version 2 added the scale and the channel's
// name of an [Input]. Version 3 gave the name avs to another model.
const Version = 3

// Renamed returns today's name for the model that a file or a run of some version names.
func Renamed(model string, version int) string {
	if model == "avs" && version < 3 {
		return "avs-bank"
	}
	return model
}

// FileName is what a run folder calls its model.
const FileName = "model.safetensors"

// A File is a safetensors file. A model's has the metadata format ("striate"),
// version, model, settings (JSON), classes (JSON), checksum, and any of channel, channel_name and scale (JSON).
type File struct {
	Path     string // for errors
	Metadata map[string]string
	Tensors  map[string]safetensors.TensorView

	edited bool // it was read from an .npz or .json, which are for editing
}

// Put copies parameters into the file.
func (f *File) Put(params []*layers.Param) {
	for _, p := range params {
		f.put(p.Path, p.Value.Shape(), p.Data())
	}
}

func (f *File) put(path string, shape []int, data []float32) {
	raw, _ := binary.Append(nil, binary.LittleEndian, data)
	f.Tensors[path], _ = safetensors.NewTensorView(safetensors.F32, unsigned(shape), raw)
}

func shapeOf(p *layers.Param) []uint64 { return unsigned(p.Value.Shape()) }

func unsigned(shape []int) (lengths []uint64) {
	for _, n := range shape {
		lengths = append(lengths, uint64(n))
	}
	return lengths
}

// Write replaces the file at path, atomically.
func (f *File) Write(path string) error {
	f.Metadata["checksum"] = f.checksum()
	return atomicfile.Write(path, func(w io.Writer) error {
		return safetensors.SerializeToWriter(f.Tensors, f.Metadata, w)
	})
}

// ReadFile reads a safetensors file, the model of a run folder, or an .npz or .json as package export writes them.
func ReadFile(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	if parse := arrayFormats[strings.ToLower(filepath.Ext(path))]; parse != nil {
		return readArrays(path, parse)
	}
	r, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return Decode(path, r)
}

// Decode reads a safetensors file from r. path names it in errors.
func Decode(path string, r io.Reader) (*File, error) {
	// The first nine bytes turn away a foreign file before it is read.
	var contents bytes.Buffer
	if n, err := io.CopyN(&contents, r, 9); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if n == 0 {
		return nil, fmt.Errorf("%s: the file is empty", path)
	}
	if start := contents.Bytes(); len(start) < 9 || start[8] != '{' || binary.LittleEndian.Uint64(start) > 1<<27 {
		return nil, fmt.Errorf("%s: not a model file: it is not in the safetensors format", path)
	}
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			contents.Grow(int(info.Size()) + bytes.MinRead) // once, where doubling would take three times the memory
		}
	}
	if _, err := contents.ReadFrom(r); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f, err := parse(contents.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.Path = path
	return f, nil
}

func parse(contents []byte) (*File, error) {
	body := int64(len(contents)) - 8 - int64(binary.LittleEndian.Uint64(contents))
	if body < 0 {
		return nil, errors.New("the file is truncated: it ends inside its header")
	}
	var header safetensors.Metadata
	if err := json.Unmarshal(contents[8:int64(len(contents))-body], &header); err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	for _, info := range header.Tensors() {
		if info.DataOffsets[1] > uint64(body) {
			return nil, errors.New("the file is truncated: it ends inside its tensors")
		}
	}
	all, err := safetensors.Deserialize(contents)
	if err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	f := &File{Metadata: header.Metadata(), Tensors: map[string]safetensors.TensorView{}}
	for _, t := range all.Tensors() {
		f.Tensors[t.Name] = t.TensorView
	}
	if sum, ok := f.Metadata["checksum"]; ok && sum != f.checksum() {
		return nil, errors.New("the file is damaged: its checksum does not match " +
			"(if it was edited on purpose, drop that metadata key)")
	}
	return f, nil
}

// checksum is the CRC-32 of the other metadata, then the tensors, each in order of name.
func (f *File) checksum() string {
	sum := crc32.NewIEEE()
	for _, key := range slices.Sorted(maps.Keys(f.Metadata)) {
		if key != "checksum" {
			sum.Write([]byte(key + f.Metadata[key]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Tensors)) {
		sum.Write(f.Tensors[name].Data())
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// Model returns the name of the model in the file, if this release can read it.
func (f *File) Model() (string, error) {
	version, err := strconv.Atoi(f.Metadata["version"])
	switch {
	case f.Bare():
		return "", fmt.Errorf("%s: the file holds weights, but does not say of which model: keep the metadata "+
			"that export wrote (%s in an .npz), or train from it with -init and -model", f.Path, MetadataArray)
	case f.Metadata["format"] != "striate":
		return "", fmt.Errorf("%s: not a striate model: it is a safetensors file from another program", f.Path)
	case err != nil || version < 1:
		return "", fmt.Errorf("%s: the file is damaged: its format version is %q", f.Path, f.Metadata["version"])
	case version > Version:
		return "", fmt.Errorf("%s: format version %d is newer than this release reads (%d): upgrade striate",
			f.Path, version, Version)
	}
	return Renamed(f.Metadata["model"], version), nil
}

// Restore rebuilds the named model: it fills saved, a pointer to its settings, from the
// file, calls build with the classes, and gives the result the file's weights.
func (f *File) Restore(name string, saved any, build func(classes []string) (Model, error)) (Model, error) {
	if holds, err := f.Model(); err != nil {
		return nil, err
	} else if holds != name {
		return nil, fmt.Errorf("%s: the file holds the model %s, not %s", f.Path, holds, name)
	}
	var classes []string
	err := json.Unmarshal([]byte(f.Metadata["classes"]), &classes)
	if err == nil {
		settings.Backdate(saved)
		err = json.Unmarshal([]byte(f.Metadata["settings"]), saved)
	}
	if s, ok := saved.(Sized); ok && err == nil {
		err = f.holds(s.FewestWeights(name, len(classes)))
	}
	var m Model
	if err == nil {
		m, err = build(classes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the file is damaged: %w", f.Path, err)
	}
	if err := f.Fill(m); err != nil {
		return nil, err
	}
	if err := f.GetInput(m); err != nil {
		return nil, err
	}
	return m, f.Verify(m)
}

// Verify checks the weights that m took from the file, if it is a [Checker].
func (f *File) Verify(m Model) error {
	if c, ok := m.(Checker); ok {
		if err := c.Check(); err != nil {
			return fmt.Errorf("%s: the file is damaged: %w", f.Path, err)
		}
	}
	return nil
}

// Knows reports whether the file's model has these classes, in this order.
func (f *File) Knows(classes []string) bool {
	var own []string
	return json.Unmarshal([]byte(f.Metadata["classes"]), &own) == nil && slices.Equal(own, classes)
}

func (f *File) holds(weights int64) error {
	var held int64
	for _, t := range f.Tensors {
		held += int64(t.DataLen() / 4)
	}
	if held < weights {
		return fmt.Errorf("its settings call for %d weights or more, but it holds %d", weights, held)
	}
	return nil
}

// Get fills parameters from the file's tensors of the same paths.
func (f *File) Get(params []*layers.Param) error {
	for _, p := range params {
		t, ok := f.Tensors[p.Path]
		switch {
		case !ok:
			return fmt.Errorf("%s: tensor %s, of shape %v, is not in the file", f.Path, p.Path, shapeOf(p))
		case !slices.Equal(t.Shape(), shapeOf(p)):
			return fmt.Errorf("%s: tensor %s has shape %v, but the model needs %v",
				f.Path, p.Path, t.Shape(), shapeOf(p))
		case t.DType() != safetensors.F32:
			return fmt.Errorf("%s: tensor %s is %v, but the model needs F32", f.Path, p.Path, t.DType())
		}
		if _, err := binary.Decode(t.Data(), binary.LittleEndian, p.Data()); err != nil {
			return fmt.Errorf("%s: tensor %s: %w", f.Path, p.Path, err)
		}
		if !kernel.Finite(p.Data()) {
			return fmt.Errorf("%s: the file is damaged: tensor %s holds NaN or infinity", f.Path, p.Path)
		}
	}
	return nil
}
