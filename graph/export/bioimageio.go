package export

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"text/template"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/npy"
)

// BioimageIO holds the choices for a package in the format of bioimage.io, version 0.5. Its zero value is ready.
type BioimageIO struct {
	Authors []string // The format can do without these two, but its collection of models cannot.
	License string   // an SPDX identifier, such as CC-BY-4.0
	RGB     bool     // the package takes colour images, and not grey ones
}

// Save writes a model that maps orientation as a zip file. It replaces any file there, atomically.
func (b BioimageIO) Save(m graph.Model, path string) error { return atomically(b.write)(m, path) }

//go:embed bioimageio
var descriptions embed.FS

// A member is a file of a package.
type member struct {
	name     string
	contents []byte
}

func (b BioimageIO) write(w io.Writer, model graph.Model) error {
	m, ok := model.(graph.ExportableMap)
	if !ok {
		return fmt.Errorf("a bioimage.io package holds a model that maps orientation, which %s does not",
			model.Spec().Name)
	}
	members, err := b.testTensors(m)
	if err != nil {
		return err
	}
	weights, err := encodeONNX(buildMap(m, false), m)
	if err != nil {
		return err
	}
	members = append(members, member{"model.onnx", weights})
	for _, name := range []string{"README.md", "rdf.yaml"} {
		text, err := b.describe(name, m, members)
		if err != nil {
			return err
		}
		members = append([]member{{name, text}}, members...)
	}
	archive := zip.NewWriter(w)
	for _, m := range members {
		// The first is not compressed, so that its head shows who wrote the file.
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, ModifiedDate: 1<<5 | 1} // 1 January 1980
		if m.name == members[0].name {
			header.Method = zip.Store
		}
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.contents); err != nil {
			return err
		}
	}
	return archive.Close()
}

// describe fills in one of the descriptions.
func (b BioimageIO) describe(name string, m graph.Model, members []member) ([]byte, error) {
	sums := map[string]string{}
	for _, m := range members {
		sums[m.name] = fmt.Sprintf("%x", sha256.Sum256(m.contents))
	}
	quote := func(text string) (string, error) { // YAML takes JSON's strings
		quoted, err := json.Marshal(text)
		return string(quoted), err
	}
	page := template.Must(template.New(name).Funcs(template.FuncMap{"quote": quote}).
		ParseFS(descriptions, "bioimageio/"+name))
	var text bytes.Buffer
	err := page.Execute(&text, map[string]any{
		"Choices": b, "Model": m.Spec().Name, "SHA256": sums, "Opset": mapOpset,
		"Outputs": []string{"angle", "confidence"},
	})
	return text.Bytes(), err
}

// testTensors are an image and its map by striate, with which a program that runs the package checks itself.
func (b BioimageIO) testTensors(m graph.ExportableMap) (members []member, err error) {
	img := waves(1)
	if b.RGB {
		img = waves(3)
	}
	field, err := m.Map(img)
	if err != nil {
		return nil, err
	}
	for _, array := range []npy.Array{
		{Name: "image", Shape: []int{1, img.Height, img.Width, img.Channels}, Data: interleaved(img)},
		{Name: "angle", Shape: []int{1, img.Height, img.Width}, Data: field.Angle},
		{Name: "confidence", Shape: []int{1, img.Height, img.Width}, Data: field.Confidence},
	} {
		var file bytes.Buffer
		if err := npy.Write(&file, array.Shape, array.Data); err != nil {
			return nil, err
		}
		members = append(members, member{array.Name + ".npy", file.Bytes()})
	}
	return members, nil
}

// waves are wavy stripes near 55°. They keep clear of 0°, where a rounding would read as an error of 180°.
func waves(channels int) *data.Image {
	const width, height = 128, 96
	values := make([]float32, channels*height*width)
	for i := range values {
		x, y, c := float64(i%width), float64(i/width%height), float64(i/width/height)
		across := x + 0.7*y + 5*math.Sin(y/16)
		values[i] = float32(math.Round(128 + (100-30*c)*math.Sin(across/2+c)))
	}
	return data.FromFloats(width, height, channels, values)
}

// interleaved returns the values of images of one size, [N, H, W, C].
func interleaved(images ...*data.Image) (values []float32) {
	for _, img := range images {
		row, pixels := make([]float32, img.Width), make([]float32, img.Height*img.Width*img.Channels)
		for c := range img.Channels {
			for y := range img.Height {
				img.Row(row, c, y, 0)
				for x, v := range row {
					pixels[(y*img.Width+x)*img.Channels+c] = v
				}
			}
		}
		values = append(values, pixels...)
	}
	return values
}
