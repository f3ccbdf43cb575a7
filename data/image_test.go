package data

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// deepImage returns a 16-bit image of the given values.
func deepImage(width, height int, value func(x, y int) float64) *Image {
	m := image.NewGray16(image.Rect(0, 0, width, height))
	for i := range width * height {
		m.SetGray16(i%width, i/width, color.Gray16{uint16(value(i%width, i/width))})
	}
	return FromImage(m)
}

func storedAt(img *Image, x, y int) float64 {
	var v [1]float32
	img.Row(v[:], 0, y, x)
	return float64(v[0])
}

func TestDeepImagesKeepTheirValuesAndStillGivePlanes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	img := deepImage(90, 90, func(x, _ int) float64 { return 1000 + 600*float64(1-min(x%40, 1)) + 20*r.Float64() })
	if v := storedAt(img, 40, 7); !img.Deep() || v < 1600 || v > 1620 {
		t.Errorf("the line is stored as %v", v)
	}
	if line, ground := img.Plane(0)[40], img.Plane(0)[42]; line < 240 || ground > 15 {
		t.Errorf("a line one pixel wide is %d on a ground of %d", line, ground)
	}
	if shown := img.Standard().At(40, 7).(color.Gray).Y; shown != img.Stretched().Pix[7*90+40] {
		t.Errorf("the line is shown as %d", shown)
	}
}

func TestFromImageLeavesItsSourceAlone(t *testing.T) {
	src := &image.Gray16{Pix: []uint8{1, 2}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)}
	if v := storedAt(FromImage(src), 0, 0); v != 258 || src.Pix[0] != 1 {
		t.Errorf("read %v, and left %v", v, src.Pix)
	}
}

func TestCropAndMaskAgreeWithTheValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const w, h = 7, 5
		all := rapid.SliceOfN(rapid.Float32Range(-9, 9), w*h, w*h).Draw(t, "values")
		mask := &Image{Width: w, Height: h, Channels: 1}
		mask.Pix = rapid.SliceOfN(rapid.Uint8Max(1), w*h, w*h).Draw(t, "mask")
		part := image.Rect(rapid.IntRange(0, w-1).Draw(t, "x"), rapid.IntRange(0, h-1).Draw(t, "y"), w+1, h)
		got := FromFloats(w, h, 1, all).Masked(mask).Crop(part)
		for i, v := range all {
			if p := image.Pt(i%w, i/w); p.In(part) {
				stored := storedAt(got, p.X-part.Min.X, p.Y-part.Min.Y)
				if inside := mask.Pix[i] == 1; inside && stored != float64(v) || !inside && !math.IsNaN(stored) {
					t.Fatalf("pixel %v is %v, from %v and a mask of %d", p, stored, v, mask.Pix[i])
				}
			}
		}
	})
}

func TestInvalidPixelsHaveNoEdge(t *testing.T) {
	const side = 64
	ramp := make([]float32, side*side)
	for i := range ramp {
		if ramp[i] = float32(i / side); i%side > 40 {
			ramp[i] = float32(math.NaN())
		}
	}
	img := FromFloats(side, side, 1, ramp)
	for row := range slices.Chunk(img.Plane(0), side) {
		if step := math.Abs(float64(row[41]) - float64(row[40])); step > 8 { // Rows are 4 levels apart.
			t.Fatalf("there is a step of %v levels", step)
		}
	}
	if got := img.Specimen().Bounds(); got != image.Rect(0, 0, 41, side) {
		t.Errorf("the specimen is %v", got)
	}
}

func TestATransparentMarginIsInvalidRoundAPictureOnly(t *testing.T) {
	for _, textured := range []bool{true, false} {
		m := image.NewNRGBA(image.Rect(0, 0, 40, 40))
		for i := range 20 * 20 {
			c := color.NRGBA{A: 255}
			if textured {
				c.R = uint8(i % 7)
			}
			m.SetNRGBA(10+i%20, 10+i/20, c)
		}
		img := FromImage(m)
		if corner := storedAt(img, 0, 0); math.IsNaN(corner) != textured {
			t.Errorf("textured %v: the corner is %v", textured, corner)
		}
		if object := img.Specimen().Stretched(); object.Width != 40 || object.Pix[0] != 255 {
			t.Errorf("textured %v: the object is %d wide on a ground of %d", textured, object.Width, object.Pix[0])
		}
	}
}

func TestOblongPixels(t *testing.T) {
	size, err := ParsePixelSize("500 x 1000 nm")
	if err != nil || size != (PixelSize{0.5, 1, "µm"}) {
		t.Fatal(size, err)
	}
	if got := size.Angle(180 - math.Atan(0.5)*180/math.Pi); math.Abs(got-135) > 1e-9 {
		t.Errorf("the angle is %v, want 135", got)
	}
	img := deepImage(40, 20, func(x, y int) float64 { return 100*float64(x) + 200*float64(y) })
	img.PixelSize = size
	square := img.Specimen()
	across, down := storedAt(square, 6, 5)-storedAt(square, 5, 5), storedAt(square, 5, 6)-storedAt(square, 5, 5)
	if square.Width != 20 || square.PixelSize.Aspect() != 1 || math.Abs(across-down) > 0.01 {
		t.Errorf("%d wide, with slopes of %v and %v", square.Width, across, down)
	}
	for _, bad := range []string{"", "0", "0,5", "1x", "2 parsecs", "1e999"} {
		if size, err := ParsePixelSize(bad); err == nil {
			t.Errorf("%q is %v", bad, size)
		}
	}
}

func TestSquaringPixelsGivesNoiseNoDirection(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, aspect := range []float64{1.1, 1.5, 2, 0.4} {
		img := deepImage(200, 200, func(_, _ int) float64 { return 1000 + 50*r.NormFloat64() })
		img.PixelSize = PixelSize{X: 1, Y: aspect}
		square, across, down := img.Specimen(), 0.0, 0.0
		for y := range square.Height - 1 {
			for x := range square.Width - 1 {
				v := storedAt(square, x, y)
				across += math.Pow(storedAt(square, x+1, y)-v, 2)
				down += math.Pow(storedAt(square, x, y+1)-v, 2)
			}
		}
		if math.Abs(across/down-1) > 0.04 {
			t.Errorf("aspect %v: steps across have %.2f times the energy of those down", aspect, across/down)
		}
	}
}

// npyFile is an array of 16-bit values.
func npyFile(shape string, values ...uint16) string {
	header := fmt.Sprintf("%-117s\n", "{'descr': '<u2', 'fortran_order': False, 'shape': ("+shape+")}")
	b, _ := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), binary.LittleEndian, values)
	return string(b)
}

func TestOneScaleKeepsBrightness(t *testing.T) {
	dir := makeTree(t, map[string]string{
		"dim/a": npyFile("2, 2", 0, 0, 100, 100), "bright/a": npyFile("2, 2", 0, 0, 500, 500),
	})
	source, err := DefaultReader().Folder(dir)
	if err != nil {
		t.Fatal(err)
	}
	scale, err := ScaleOf(source.Train)
	dim, _ := Read(filepath.Join(dir, "dim/a"))
	if err != nil || dim.Scaled(scale).Pix[3] != 51 || dim.Stretched().Pix[3] != 255 {
		t.Errorf("the scale is %v, %v", scale, err)
	}
}

func TestFlatImagesCountInTheScale(t *testing.T) {
	source, err := DefaultReader().Folder(makeTree(t, map[string]string{
		"dim/a": npyFile("2, 2", 100, 100, 100, 100), "bright/a": npyFile("2, 2", 400, 400, 500, 500),
	}))
	if err != nil {
		t.Fatal(err)
	}
	if scale, err := ScaleOf(source.Train); err != nil || scale != (Scale{100, 500}) {
		t.Errorf("the scale is %v, %v", scale, err)
	}
}

func TestAMeanOfChannelsStillGivesEach(t *testing.T) {
	path := filepath.Join(makeTree(t, map[string]string{"a": npyFile("1, 1, 4", 100, 200, 300, 1000)}), "a")
	mean, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	later, err := mean.Channel(4)
	if err != nil || storedAt(mean, 0, 0) != 400 || storedAt(later, 0, 0) != 1000 || later.Position.Channel != 4 {
		t.Errorf("channel 4 is %v, %v", later, err)
	}
	if _, err := (Reader{ChannelName: "DAPI"}).Read(path); !strings.Contains(fmt.Sprint(err), "names none") {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestWrittenTIFFReadsBack(t *testing.T) {
	img := FromFloats(3, 1, 1, []float32{-0.25, float32(math.NaN()), 1e9})
	img.PixelSize = PixelSize{0.5, 1, "µm"}
	var file bytes.Buffer
	if err := img.WriteTIFF(&file, ""); err != nil {
		t.Fatal(err)
	}
	s, err := DefaultReader().Open(filepath.Join(makeTree(t, map[string]string{"a": file.String()}), "a"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	got, err := s.Page(0)
	row := make([]float32, 3)
	got.Row(row, 0, 0, 0)
	if fmt.Sprint(row, got.PixelSize, s.Size(0), err) != "[-0.25 NaN 1e+09] {0.5 1 µm} (3,1) <nil>" {
		t.Errorf("read %v, %v, %v", row, got.PixelSize, s.Size(0))
	}
}

func TestInstrumentFiles(t *testing.T) {
	dir := sharedImages(t, "instruments")
	for _, c := range []struct {
		name   string
		reader Reader
		want   string // pages, and the last one's position, pixel width and valid height
	}{
		{"32x32x6x12-IJ-LUT.tif", Reader{Channel: 5, ChannelName: "none"}, "12 {5  0 12} 0 32"},
		{"test.lsm", Reader{ChannelName: "chs1"}, "1 {1 ChS1 0 0} 0.6919 512"},
		{"FEI-Helios-Ebeam-8bits.tif", Reader{}, "1 {0  0 0} 3.372 442"},
		{"test_tiff_Zeiss_SEM_512pix.tif", Reader{}, "1 {0  0 0} 0.01165 350"},
		{"small.svs", Reader{}, "1 {0  0 0} 0.499 16"},
		{"nonsquare.tif", Reader{PixelSize: PixelSize{X: 2, Y: 4}}, "1 {0  0 0} 2 128"},
	} {
		path := filepath.Join(dir, c.name)
		pages := c.reader.Pages(path)
		img, err := c.reader.ReadPage(path, pages-1)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%d %v %.4g %d", pages, img.Position, img.PixelSize.X, img.Specimen().Height)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestDatasetsAsTorchvisionLeavesThem(t *testing.T) {
	const images = "\x00\x00\x08\x03\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01x"
	root := makeTree(t, map[string]string{
		"a/MNIST/raw/t10k-images-idx3-ubyte": images,
		"a/MNIST/raw/t10k-labels-idx1-ubyte": "\x00\x00\x08\x01\x00\x00\x00\x01\x07",
		"b/cifar-10-batches-py/data_batch_1": "\x80\x02", "b/cifar-10-python.tar.gz": "",
	})
	for _, dir := range []string{"a", "a/MNIST", "a/MNIST/raw"} {
		if s, err := MNIST(filepath.Join(root, dir)); err != nil || s.Train.Label(0).Class != 7 {
			t.Errorf("%s: %v", dir, err)
		}
	}
	for _, dir := range []string{"b", "b/cifar-10-batches-py"} {
		dir = filepath.Join(root, dir)
		if _, err := CIFAR10(dir); !IsCIFAR10(dir) || !strings.Contains(fmt.Sprint(err), "Python version") {
			t.Errorf("%s: %v", dir, err)
		}
	}
}
