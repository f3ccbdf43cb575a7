// Package settings reads, sets and checks the fields of a struct by name. A
// field's tags are json (its name), help, and either range ("low high", which
// also bounds each element of a list) or oneof (words). A setting that came
// after files were first saved also has was: the value that those files imply.
package settings

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Field is one setting with its value, as it is typed after -set.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Help  string `json:"help"`
}

// longest bounds a list, which a damaged file could otherwise make a model of.
const longest = 16

type field struct {
	name  string
	tag   reflect.StructTag
	value reflect.Value
}

func fields(settings any) (all []field) {
	v := reflect.Indirect(reflect.ValueOf(settings))
	for _, f := range reflect.VisibleFields(v.Type()) {
		isMap := f.Type.Kind() == reflect.Map // which has names of its own
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" && !isMap {
			all = append(all, field{name, f.Tag, v.FieldByIndex(f.Index)})
		}
	}
	return all
}

func (f field) text() string {
	if f.value.Kind() == reflect.String {
		return f.value.String()
	}
	if names, ok := f.value.Interface().([]string); ok {
		return strings.Join(names, ",")
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(f.value), "[]"), " ", ",")
}

// List describes every setting.
func List(settings any) (list []Field) {
	for _, f := range fields(settings) {
		list = append(list, Field{f.name, f.text(), f.tag.Get("help")})
	}
	return list
}

// Set applies "name=value" to the first of the structs, given as pointers, that has the name.
func Set(assignment string, structs ...any) error {
	name, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("setting %q: write it as name=value", assignment)
	}
	var names []string
	for _, s := range structs {
		for _, f := range fields(s) {
			if f.name == name {
				return f.set(text)
			}
			names = append(names, f.name)
		}
	}
	return Unknown("setting", name, names)
}

func (f field) set(text string) error {
	encoded := text
	switch f.value.Kind() {
	case reflect.String:
		f.value.SetString(text)
		return f.check()
	case reflect.Slice:
		if f.value.Type().Elem().Kind() == reflect.String {
			f.value.Set(reflect.ValueOf(strings.FieldsFunc(text, func(r rune) bool { return r == ',' })))
			return nil
		}
		encoded = "[" + text + "]"
	}
	parsed := reflect.New(f.value.Type())
	if json.Unmarshal([]byte(encoded), parsed.Interface()) != nil || text == "null" {
		return fmt.Errorf("setting %s: %q is not a value like %q (%s)", f.name, text, f.text(), f.tag.Get("help"))
	}
	f.value.Set(parsed.Elem())
	return f.check()
}

// Backdate gives each setting the value in its tag was, if it has one. Saved settings are read over the
// result, so that a new default does not change a model that was saved before the setting existed.
func Backdate(settings any) {
	if reflect.Indirect(reflect.ValueOf(settings)).Kind() != reflect.Struct {
		return
	}
	for _, f := range fields(settings) {
		if was, ok := f.tag.Lookup("was"); ok {
			if err := f.set(was); err != nil {
				panic(err) // the tag is wrong
			}
		}
	}
}

// Check reports the first setting that is outside its range.
func Check(settings any) error {
	for _, f := range fields(settings) {
		if err := f.check(); err != nil {
			return err
		}
	}
	return nil
}

func (f field) check() error {
	if words := strings.Fields(f.tag.Get("oneof")); len(words) > 0 && !slices.Contains(words, f.text()) {
		return Unknown(f.name, f.text(), words)
	}
	var low, high float64
	if n, _ := fmt.Sscan(f.tag.Get("range"), &low, &high); n < 2 {
		return nil
	}
	values := []reflect.Value{f.value}
	if f.value.Kind() == reflect.Slice {
		values = nil
		if f.value.Len() > longest {
			return fmt.Errorf("setting %s: %d values are more than the limit of %d", f.name, f.value.Len(), longest)
		}
		for _, v := range f.value.Seq2() {
			values = append(values, v)
		}
	}
	for _, v := range values {
		if x := v.Convert(reflect.TypeFor[float64]()).Float(); !(low <= x && x <= high) {
			return fmt.Errorf("setting %s: %v is outside %v to %v", f.name, v, low, high)
		}
	}
	return nil
}

// Unknown is the error for a name that is not among the known ones.
func Unknown(kind, name string, known []string) error {
	return fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(known, ", "))
}
