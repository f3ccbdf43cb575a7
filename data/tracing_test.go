package data

import (
	"bytes"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTracingsAsPeopleSaveThem(t *testing.T) {
	want := []Point{{X: 1.5, Y: 2, Angle: 150}, {X: 3, Y: 4, Angle: 10.5, Crossing: true}}
	for _, text := range []string{
		"x,y,angle_deg,crossing\n1.5,2,150,0\n3,4,10.5,1\n",
		"\ufeffFibres\r\n\r\nCrossing;Angle (°);Y;X\r\n0;-30;2;1,5\r\n;;;\r\n1;10,5°;4;3\r\n",
	} {
		if got, err := parseTracing([]byte(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	if got, err := parseTracing([]byte("x,y,angle_deg,length\n")); err != nil || len(got) != 0 {
		t.Errorf("the tracing of bare ground gives %v, %v", got, err)
	}
	for text, cause := range map[string]string{
		"x,y\n1,2\n":                "angle_deg",
		"x,y,angle_deg\n":           "no points",
		"x,y,angle_deg\n1,,3\n":     "line 2: y is blank",
		"x,y,angle\n1,2,1.57\n":     "radians",
		"x,y,angle_deg\n1e9,2,10\n": "line 2: x",
	} {
		if _, err := parseTracing([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", text, err, cause)
		}
	}
}

func FuzzTracing(f *testing.F) {
	f.Add([]byte("x,y,angle_deg,length,width\n1,2,3,4,5\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		points, _ := parseTracing(text)
		for _, p := range points {
			if !(p.Angle >= 0 && p.Angle <= 180) || math.IsNaN(float64(p.X+p.Y+p.Length+p.Width)) {
				t.Errorf("%q gives %v", text, p)
			}
		}
	})
}

func TestAFolderOfTracings(t *testing.T) {
	dir, points := t.TempDir(), []Point{{X: 1, Y: 2, Angle: 30, Length: 2, Width: 3}}
	var picture, tracing bytes.Buffer
	write := func(name string, contents bytes.Buffer, err error) {
		if err != nil || os.WriteFile(filepath.Join(dir, name), contents.Bytes(), 0o666) != nil {
			t.Fatal(name, err)
		}
	}
	err := png.Encode(&picture, NewImage(8, 8, 1))
	if write("a.png", picture, err); IsTraced(dir) {
		t.Error("a folder with no CSV is traced")
	}
	err = WriteTracing(&tracing, points)
	write("a.csv", tracing, err)
	source, err := DefaultReader().Traced(dir)
	if err != nil || !IsTraced(dir) {
		t.Fatal(err)
	}
	if got, _ := source.Train.Label(0).Tracing.Trace(); !slices.Equal(got, points) {
		t.Errorf("read %v, wrote %v", got, points)
	}
	write("b.png", picture, nil)
	if _, err := DefaultReader().Traced(dir); err == nil || !strings.Contains(err.Error(), "b.png") {
		t.Errorf("an image with no tracing gives %v", err)
	}
}

// Brightness changes less along a traced angle than across it.
func TestMicrographsAreTracedAlongTheirStructure(t *testing.T) {
	d, agreeing, judged := Micrographs(68, 1), 0, 0
	for i := range d.Len() {
		img, _ := d.Image(i)
		points, _ := d.Label(i).Tracing.Trace()
		at := func(x, y float64) float64 {
			var v [1]float32
			img.Row(v[:], 0, int(y+0.5), int(x+0.5))
			return float64(v[0])
		}
		var along, across float64
		for _, p := range points {
			x, y := float64(p.X), float64(p.Y)
			sin, cos := math.Sincos(float64(p.Angle) * math.Pi / 180)
			step := max(2, 0.7*float64(p.Width))
			if min(x, y) > step && max(x, y) < float64(img.Width)-1-step {
				along += math.Abs(at(x+step*cos, y-step*sin) - at(x, y))
				across += math.Abs(at(x+step*sin, y+step*cos) - at(x, y))
			}
		}
		if across > 0 {
			if judged++; along < across {
				agreeing++
			}
		}
	}
	if judged < 45 || agreeing < judged*9/10 {
		t.Errorf("%d of %d pictures agree with their tracings", agreeing, judged)
	}
}
