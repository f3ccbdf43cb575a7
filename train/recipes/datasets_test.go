package recipes_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func put(path string, contents []byte) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, contents, 0o666))
}

// pixelsOf are those of a 4x4 picture that begins with its number. Picture 0 is blank.
func pixelsOf(number int) []byte {
	return append([]byte{byte(number), byte(number >> 8)}, make([]byte, 14)...)
}

func putPicture(path string, number int) {
	put(path, append([]byte("P5 4 4 255\n"), pixelsOf(number)...))
}

// putStack writes a TIFF with a page for each numbered picture.
func putStack(path string, numbers ...int) {
	const directory = 2 + 6*12 + 4
	file := bytes.NewBufferString("II*\x00")
	write := func(v any) { must(0, binary.Write(file, binary.LittleEndian, v)) }
	write(uint32(8))
	for i, number := range numbers {
		pixels := uint32(file.Len() + directory)
		write(uint16(6))
		for _, entry := range [][2]uint32{{256, 4}, {257, 4}, {258, 8}, {262, 1}, {273, pixels}, {279, 16}} {
			write([]uint32{4<<16 | entry[0], 1, entry[1]})
		}
		if i == len(numbers)-1 {
			write(uint32(0))
		} else {
			write(pixels + 16)
		}
		write(pixelsOf(number))
	}
	put(path, file.Bytes())
}

func numbersIn(d data.Dataset) (numbers []int) {
	for i := range d.Len() {
		numbers = append(numbers, int(binary.LittleEndian.Uint16(must(d.Image(i)).Pix)))
	}
	return numbers
}

func jobOn(model, source string) *recipes.Job {
	job := must(recipes.NewJob(model))
	job.Data = source
	return job
}

func leaks(job *recipes.Job) (n int) {
	training, test, err := job.Datasets()
	must(0, err)
	trained := numbersIn(training)
	for _, number := range numbersIn(test) {
		if number != 0 && slices.Contains(trained, number) {
			n++
		}
	}
	return n
}

func TestOnlyAnOldRunWithWeightsKeepsItsSplit(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := 1; i <= 20; i++ {
		putStack(fmt.Sprintf("in/%d/%d.tif", i%2, i), 0, i, i)
		putPicture(fmt.Sprintf("in/%d/%d copy.pgm", i%2, i), i)
	}
	registry := recipes.Default()
	for _, extra := range []string{``, `,"by_file":true`, `,"by_file":false`, `,"version":1`, `,"version":2`} {
		dir := t.TempDir()
		path := filepath.Join(dir, recipes.ConfigFile)
		put(path, []byte(`{"model":"cnn4","data":"in"`+extra+`}`))
		unbegun := must(registry.ReadRun(dir))
		put(filepath.Join(dir, recipes.CheckpointFile), nil)
		_, test, _ := unbegun.Datasets()
		if test.Len() != 16 || leaks(unbegun)+leaks(must(registry.ReadJob(path))) > 0 {
			t.Errorf("%s: a new job leaks, or holds out %d", extra, test.Len())
		}
		run := must(registry.ReadRun(dir))
		if n := leaks(run); (n == 0) != (extra == `,"version":2`) {
			t.Errorf("%s: the run leaks %d", extra, n)
		}
		run.Config.Epochs, run.Config.MinSteps = 1, 0
		if must(run.Train()); leaks(run) > 0 {
			t.Errorf("%s: the run leaks when it is repeated", extra)
		}
	}
}

func TestTestImagesThatAreTrainedOn(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := 1; i <= 100; i++ {
		putPicture(fmt.Sprintf("in/train/%d/%d.pgm", i%2, i), i)
		putPicture(fmt.Sprintf("in/test/%d/%d.pgm", i%2, i), 99+i)
	}
	job := jobOn("cnn4", "in")
	training, test, err := job.Datasets()
	if err != nil || training.Len() != 99 || test.Len() != 100 || leaks(job) > 0 {
		t.Errorf("one copy in a published split: %v", err)
	}
	refused := func(want string) {
		t.Helper()
		if _, _, err := job.Datasets(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	job.Test = "in/test"
	refused("1 of the 100 test images")
	putStack("in/test/0/more.tif", 7, 8, 500)
	job.Test = ""
	refused("3 of the 103 test images")
	put("list.csv", []byte("file,page,label,split\nin/test/0/more.tif,1,a,train\nin/test/0/more.tif,3,b,test"))
	job.Data = "list.csv"
	refused("1 of the 1 test images")
}

func TestListsPickPagesOfManyStacks(t *testing.T) {
	t.Chdir(t.TempDir())
	list, want := "file,page,label\n", []int{}
	for _, page := range []int{3, 1} {
		for i := range 250 { // more than are kept open
			putStack(fmt.Sprint(i, ".tif"), 3*i+1, 3*i+2, 3*i+3)
			list += fmt.Sprintf("%d.tif,%d,a\n", i, page)
			want = append(want, 3*i+page)
		}
	}
	put("list.csv", []byte(list+"0.tif,,b\n"))
	if got := numbersIn(must(data.DefaultReader().List("list.csv")).Train); !slices.Equal(got, append(want, 1, 2, 3)) {
		t.Errorf("got the pictures %v", got)
	}
	put("list.csv", []byte("file,page,label\n0.tif,4,a"))
	if _, err := data.DefaultReader().List("list.csv"); !strings.Contains(fmt.Sprint(err), "line 2: page is 4") {
		t.Errorf("got %v", err)
	}
}

func TestClassesAreAnglesOnlyToAModelOfAngles(t *testing.T) {
	const angles = "0 45 90 135"
	for _, c := range []struct{ model, init, folders, want string }{
		{"cnn4", "", "25deg 37deg 42deg 4deg", "25deg 37deg 42deg 4deg"},
		{"avs144", "", "0deg 180deg 270deg 90deg", "0deg 180deg 270deg 90deg"},
		{"cnn4", "", "0 135 45", "0 135 45"},
		{"avs", "", "25deg 37deg 42deg 4deg", angles},
		{"avs", "", "0 90 none", angles},
		{"avs144", fixture, "0 90", angles},
		{"avs144", fixture, "0deg 180deg", "0deg 180deg"},
	} {
		job := jobOn(c.model, t.TempDir())
		job.Init = c.init
		for i, name := range strings.Fields(c.folders) {
			putPicture(filepath.Join(job.Data, name, "a.pgm"), i)
		}
		if training, _, err := job.Datasets(); err != nil || strings.Join(training.Classes(), " ") != c.want {
			t.Errorf("%+v: got %q, %v", c, training.Classes(), err)
		}
	}
}

func TestOldRunsKeepTheirLabels(t *testing.T) {
	saved := must(graph.ReadFile(fixture)) // of the four orientations
	t.Chdir(t.TempDir())
	putStack("in/4deg/a.tif", 1, 2)
	putPicture("in/25deg/b.pgm", 3)
	put("list.csv", []byte("file,page,label,Angle (°),x,y,w,h\nin/4deg/a.tif,1,45,50,0,0,2,2"))
	put("run/config.json", []byte(`{"model":"avs144","holdout":0}`))
	must(0, saved.Write("run/"+recipes.CheckpointFile))
	for source, want := range map[string][]float64{"in": {25, 4, 4}, "list.csv": {45, 45}} {
		job := must(recipes.Default().ReadRun("run"))
		job.Data = source
		training, _, err := job.Datasets()
		if err != nil || training.Len() != len(want) {
			t.Fatalf("%s: %v", source, err)
		}
		for i, angle := range want {
			if label := training.Label(i); label.Angle != angle || label.Target != nil {
				t.Errorf("%s: image %d is %+v", source, i, label)
			}
		}
	}
}

// counter has no classes, and scores itself.
type counter struct{ graph.Model }

func (counter) Spec() graph.Spec { return graph.Spec{Name: "counter"} }

func (counter) Score(d data.Dataset) (map[string]float64, error) {
	return map[string]float64{"half": float64(d.Len()) / 2}, nil
}

func TestAModelWithoutClassesHasMeasuresAndNoAccuracy(t *testing.T) {
	got := must(train.Evaluate(counter{}, data.Bars(3, 1)))
	text := string(must(json.Marshal(got.Record())))
	if text != `{"count":3,"measures":{"half":1.5}}` || got.String() != "3 images, half 1.5" {
		t.Errorf("got %s and %s", text, got)
	}
}

func TestUnevenClassesAreScoredOneByOne(t *testing.T) {
	m := must(jobOn("cnn4", "").Build(data.Orientations()))
	for _, p := range m.Params() {
		clear(p.Data())
	}
	m.Params()[len(m.Params())-1].Data()[0] = 1 // it always answers 0
	got := must(train.Evaluate(m, data.Subset(data.Bars(20, 1), []int{0, 4, 8, 1})))
	want := []train.ClassAccuracy{{Class: "0", Count: 3, Accuracy: 1}, {Class: "45", Count: 1}}
	if got.Accuracy != 0.75 || got.BalancedAccuracy != 0.5 || !slices.Equal(got.ByClass, want) {
		t.Errorf("got %v", got)
	}
	if even := must(train.Evaluate(m, data.Bars(9, 1))); even.ByClass != nil {
		t.Errorf("got %v", even)
	}
}
