package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/striate/striate/layers"
)

// Save writes a self-contained model file. It refuses if the model has been changed in a way that the file
// cannot hold, such as by setting a field of a layer, provided that it has a [Spec.New].
func Save(m Model, path string) error {
	f, err := Pack(m)
	if err != nil {
		return err
	}
	if err := checkRebuilds(m); err != nil {
		return fmt.Errorf("%s: the model is not saved, as it would not load the same: %w", path, err)
	}
	return f.Write(path)
}

// Pack returns a copy of m as a file.
func Pack(m Model) (*File, error) {
	spec := m.Spec()
	settings, err := json.Marshal(spec.Settings)
	if err != nil {
		return nil, err
	}
	classes, _ := json.Marshal(spec.Classes)
	f := &File{Tensors: map[string]safetensors.TensorView{}, Metadata: map[string]string{
		"format": "striate", "version": strconv.Itoa(Version),
		"model": spec.Name, "settings": string(settings), "classes": string(classes),
	}}
	f.Put(m.Params())
	if spec.Input == nil {
		return f, nil
	}
	return f, f.putInput(*spec.Input)
}

// checkRebuilds builds m again from its settings, as loading will, and reports how the two differ.
func checkRebuilds(m Model) error {
	rebuild := m.Spec().New
	if rebuild == nil {
		return nil
	}
	loaded, err := rebuild()
	if err != nil {
		return err
	}
	alike := func(a, b *layers.Param) bool { return a.Path == b.Path && slices.Equal(shapeOf(a), shapeOf(b)) }
	if !slices.EqualFunc(m.Params(), loaded.Params(), alike) {
		return errors.New("its parameters do not have the paths and shapes that its settings give")
	}
	return compare("model", reflect.ValueOf(m), reflect.ValueOf(loaded))
}

// compare reports the first difference between two values in their exported fields, which are those
// that a program can change. Weights are left out, since the file holds them.
func compare(path string, a, b reflect.Value) error {
	if a.IsValid() != b.IsValid() || a.IsValid() && a.Type() != b.Type() {
		return fmt.Errorf("%s is not what its settings give", path)
	}
	if !a.IsValid() || a.Type() == reflect.TypeFor[layers.Param]() {
		return nil
	}
	var err error
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return compare(path, a.Elem(), b.Elem())
	case reflect.Struct:
		for i := 0; err == nil && i < a.NumField(); i++ {
			if field := a.Type().Field(i); field.IsExported() || field.Anonymous {
				err = compare(path+"."+field.Name, a.Field(i), b.Field(i))
			}
		}
	case reflect.Slice, reflect.Array:
		if a.Len() != b.Len() {
			return fmt.Errorf("%s has a length of %d, but its settings give %d", path, a.Len(), b.Len())
		}
		for i := 0; err == nil && i < a.Len(); i++ {
			if a.Index(i).Kind() == reflect.Float32 && a.Index(i).Equal(b.Index(i)) {
				continue // without naming each number of a large table
			}
			err = compare(fmt.Sprintf("%s[%d]", path, i), a.Index(i), b.Index(i))
		}
	case reflect.Func:
		if a.Pointer() != b.Pointer() {
			return fmt.Errorf("%s is not what its settings give", path)
		}
	default:
		if a.Comparable() && !a.Equal(b) {
			return fmt.Errorf("%s is %v, but its settings give %v: build the model from settings instead", path, a, b)
		}
	}
	return err
}
