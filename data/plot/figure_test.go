package plot_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
)

func Example() {
	decay := plot.Series{Name: "adam", X: []float64{1, 2, 3}, Y: []float64{1, 0.1, 0.02}}
	f := plot.Row(plot.Curves("Loss", "epoch", "loss", decay).LogY(), plot.Key(decay))

	dir, _ := os.MkdirTemp("", "figures")
	defer os.RemoveAll(dir)
	fmt.Println(f.Save(filepath.Join(dir, "loss.svg")), f.Bounds().Dy())
	// Output: <nil> 227
}

// svgText parses a figure's SVG strictly, and returns the text that it shows.
func svgText(t *testing.T, f *plot.Figure) (texts []string) {
	t.Helper()
	var svg bytes.Buffer
	if err := f.WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	for d := xml.NewDecoder(&svg); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			texts = append(texts, string(text))
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</text><script>alert("&")</script> $x^2$ "data:image/jpg;`
	names := []string{markup, "bell\a\xff"}
	for name, f := range map[string]*plot.Figure{
		"title":     plot.Curves(markup, names[1], ""),
		"key":       plot.Key(plot.Series{Name: markup}),
		"bars":      plot.Bars("", "", names, []float64{1, 2}),
		"confusion": plot.Confusion("", names, [][]int{{1, 0}, {0, 1}}),
		"montage":   plot.Montage(2, names, data.NewImage(3, 3, 1)),
	} {
		if texts := svgText(t, f); !slices.Contains(texts, markup) {
			t.Errorf("%s shows %q", name, texts)
		}
	}
}

func TestAwkwardDataDraws(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	curve := func(y ...float64) *plot.Figure {
		return plot.Curves("", "", "", plot.Series{X: []float64{0, 1, 2}, Y: y}).LogY()
	}
	for name, f := range map[string]*plot.Figure{
		"empty":      curve(),
		"one point":  curve(1),
		"flat":       curve(2, 2, 2),
		"zero":       curve(1, 0, 0),
		"not finite": curve(1, nan, inf),
		"wide":       curve(1e-30, 1e30),
		"narrow":     curve(1, 1+1e-15),
		"nothing":    plot.Grid(0),
		"no bars":    plot.Bars("", "", nil, nil),
		"no cells":   plot.HeatMap("", plot.Axis{}, plot.Axis{}, nil),
		"no pixels":  plot.Picture("", image.NewGray(image.Rectangle{}), 50),
		"thin":       plot.Picture("", data.NewImage(5000, 1, 3), 50),
	} {
		t.Run(name, func(t *testing.T) {
			if svgText(t, f); f.Bounds().Empty() {
				t.Error("the image is empty")
			}
		})
	}
}

func TestSave(t *testing.T) {
	dir, f := t.TempDir(), plot.New("", "", "")
	f.Width, f.Height = 144, 72
	if err := f.Save(filepath.Join(dir, "f.pdf")); err == nil || !strings.Contains(err.Error(), ".png or .svg") {
		t.Errorf("got %v", err)
	}
	if err := f.Save(filepath.Join(dir, "f.PNG")); err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(filepath.Join(dir, "f.PNG"))
	if c, err := png.DecodeConfig(bytes.NewReader(saved)); err != nil || c.Width != 384 || c.Height != 192 {
		t.Errorf("two inches by one gave %+v, %v", c, err)
	}
}

func TestHeatIsTheRightWayUp(t *testing.T) {
	values := []float32{1, 0, 0, -1}
	f := plot.Picture("", plot.Heat(values, 2, plot.ScaleOf(values)), 72)
	for at, want := range map[image.Point]color.RGBA{
		{25, 40}: {0xb2, 0x18, 0x2b, 255}, {75, 40}: {0xf7, 0xf7, 0xf7, 255}, {75, 90}: {0x21, 0x66, 0xac, 255},
	} {
		if got := f.At(at.X, at.Y); got != want {
			t.Errorf("at %v: %v, want %v", at, got, want)
		}
	}
}

func TestConfusionShowsNoAnswerOnlyWhereGiven(t *testing.T) {
	texts := svgText(t, plot.Confusion("", []string{"a", "b"}, [][]int{{11, 12, 13}, {21, 22, 0}, {0, 0, 0}}))
	if got := strings.Join(texts, " "); got != "answer a b none true class b a 11 12 13 21 22 0" {
		t.Error(got)
	}
}
