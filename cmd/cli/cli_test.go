package cli

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/train/recipes"
)

// scratch runs the test in an empty folder.
func scratch(t *testing.T) bench {
	t.Chdir(t.TempDir())
	return bench{t}
}

func (b bench) write(path string, contents []byte) {
	b.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, contents, 0o666)))
}

// stripes is a PNG of a grating.
func stripes(side int, degrees float64) []byte {
	img := data.NewImage(side, side, 1)
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	for i := range img.Pix {
		img.Pix[i] = uint8(128 + 100*math.Sin(1+(float64(i%side)*sin+float64(i/side)*cos)/2))
	}
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.Bytes()
}

func (b bench) table(text string) []map[string]string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	b.check(err)
	records := make([]map[string]string, len(rows)-1)
	for i := range records {
		records[i] = map[string]string{}
		for j, name := range rows[0] {
			records[i][name] = rows[i+1][j]
		}
	}
	return records
}

func TestGenerateTrainEvalPredict(t *testing.T) {
	b := scratch(t)
	b.run(0, "generate bars -n 200 -o bars")
	b.check(os.Remove("bars/angles.csv")) // so that they are read as class folders
	var trained, scored struct {
		Run      string
		Count    int
		Accuracy float64
	}
	b.decode("train -model avs144 -data bars -set branches=3 -optimizer rmsprop", &trained)
	b.decode("eval -data bars -rotate 90 -weights "+trained.Run, &scored)
	if trained.Run != filepath.Join("runs", "avs144-1") || trained.Count != 40 || trained.Accuracy < 0.9 ||
		scored.Count != 200 || scored.Accuracy < 0.95 {
		t.Errorf("trained %+v, scored %+v", trained, scored)
	}
	var answer struct {
		Label string
		Angle float64
	}
	if b.decode("predict bars/45/bars-000001.png -weights "+trained.Run, &answer); answer.Label != "45" ||
		answer.Angle != 45 {
		t.Errorf("got %+v", answer)
	}
}

func TestRunKeepsItsChannelAndItsRate(t *testing.T) {
	b := scratch(t)
	for i, class := range []string{"0", "90"} {
		img := data.NewImage(16, 16, 3)
		for j := range img.Pix {
			img.Pix[j] = uint8(200 * ([]int{j / 16, j}[(i+j/256+1)%2] / 2 % 2)) // only green runs along the class
		}
		var file bytes.Buffer
		b.check(png.Encode(&file, img))
		b.write("in/"+class+"/a.png", file.Bytes())
	}
	b.run(0, "train -model avs144 -data in -channel green -lr 0.02 -set optimizer=adamw -epochs 50 -out run")
	var scored struct{ Accuracy float64 }
	b.run(0, "export -weights run -o copy.safetensors")
	b.run(1, "export -o copy.safetensors")
	if b.decode("eval -weights copy.safetensors -data in", &scored); scored.Accuracy != 1 ||
		!bytes.Contains(b.read("run/config.json"), []byte(`"lr": 0.02`)) {
		t.Errorf("accuracy %v after %s", scored.Accuracy, b.read("run/config.json"))
	}
}

func TestPredictGoesOnPastBadFiles(t *testing.T) {
	b := scratch(t)
	b.write("in/=a,b.PNG", stripes(64, 30))
	b.write("in/b.png", nil)
	b.write("in/c.png", stripes(64, 30)[:200])
	b.write("in/d.png", []byte("no picture at all"))
	b.write("in/e.png", stripes(2, 30))
	b.write("in/f.png", stripes(64, 90))
	b.write("in/.DS_Store", []byte("x"))
	t.Chdir("in")
	var out, errs bytes.Buffer
	code := Main(recipes.Default(), strings.Fields("predict =a,b.PNG missing.png . -csv"), nil, &out, &errs)
	stdout, stderr := out.String(), errs.String()
	rows := b.table(stdout)
	for i, want := range []string{"", "no such file", "", "empty", "truncated", "not an image", "3x3", ""} {
		if got := rows[i]["error"]; !strings.Contains(got, want) || (got == "") != (want == "") ||
			!strings.Contains(stderr, got) {
			t.Errorf("row %d is %v, want the error %q", i, rows[i], want)
		}
	}
	if code != 1 || len(rows) != 8 || rows[0]["file"] != "./=a,b.PNG" || rows[0]["label"] != "45" ||
		rows[7]["angle"] != "90" || strings.Count(stderr, "\n") != 5 {
		t.Errorf("got %s%s", stdout, stderr)
	}
}

func TestPredictAnswersEachLineAsItComes(t *testing.T) {
	b := scratch(t)
	b.write("a b.png", stripes(64, 135))
	var blank bytes.Buffer
	b.check(png.Encode(&blank, data.NewImage(9, 9, 3)))
	b.write("blank.png", blank.Bytes())
	stdin, paths := io.Pipe()
	results, stdout := io.Pipe()
	code := make(chan int)
	go func() { code <- Main(recipes.Default(), []string{"predict", "-json", "-"}, stdin, stdout, io.Discard) }()
	lines := bufio.NewScanner(results)
	for path, want := range map[string]string{
		"a b.png\r\n":   `"angle":135,"label":"135"`,
		"\nblank.png\n": `"angle":null,"label":null,"confidence":0,`,
	} {
		_, err := io.WriteString(paths, path)
		if b.check(err); !lines.Scan() || !json.Valid(lines.Bytes()) || !strings.Contains(lines.Text(), want) {
			t.Errorf("%q gave %s", path, lines.Text())
		}
	}
	if b.check(paths.Close()); <-code != 0 {
		t.Error("it failed")
	}
}

func TestErrorsAreOneLineWithTheRightCode(t *testing.T) {
	b := scratch(t)
	b.write("classes/0/a.png", stripes(16, 0))
	b.check(os.Mkdir("classes/90", 0o777))
	b.write("list.csv", []byte("file,angle_deg\nclasses/0/a.png,0\ngone.png,10\n"))
	b.write("split.csv", []byte("file,label,split\na.png,cat,train\nb.png,dog,test\n"))
	b.write("pets.csv", []byte("file,label\nclasses/0/a.png,cat\nclasses/0/a.png,dog\n"))
	for code, cases := range map[int]map[string]string{
		2: {
			"fly":                                "choose from train,",
			"train -model gpt":                   "avs144",
			"train -optimizer lion":              "adamw",
			"train -bogus":                       "-epochs",
			"train -set bogus=1":                 "somas",
			"train -set somas=x":                 "somas",
			"train -epochs 0":                    "epochs",
			"train -lr -1":                       "lr",
			"train -lr NaN":                      "lr",
			"train stray":                        "only flags",
			"train -resume r -lr 1":              "-resume",
			"train -data list.csv -n 5":          "-n",
			"train -init builtin -model avs144":  "avs144 has no built-in weights",
			"train -freeze axon":                 "dendrite, network",
			"train -init a -config b":            "-config",
			"train -data split.csv -holdout 0.5": "of its own",
			"eval -data bars -channel 2":         "only to files",
			"eval -data bars -n 2.5":             "whole",
			"predict":                            "needs FILE",
			"predict -csv -json x":               "one of",
			"predict -channel 0 x":               "green",
			"eval":                               "-data",
			"eval -data bars -noise 2":           "0 to 1",
			"eval -data bars -split test":        "no split",
			"generate blobs -o x":                "bars",
			"generate bars":                      "-o",
			"models gpt":                         "avs144",
			"reproduce cold/fusion":              "experiment",
			"map x":                              "-o",
			"map x -o y -rect 1,2,3":             "x,y,width,height",
			"map x -o y -save gif":               "vectors",
			"map x -o y -window -1":              "200",
		},
		1: {
			"train -data classes":                 `class "90" is empty`,
			"train -data nowhere":                 "nowhere: no such file",
			"train -data list.csv -holdout 0":     "gone.png",
			"train -data pets.csv":                "learns angles",
			"train -model avs144 -n 100 -lr 1e30": "lr is 1e+30",
			"train -resume nowhere":               "nowhere",
			"train -out classes":                  "not empty",
			"generate bars -o classes":            "not empty",
			"eval -data pets.csv":                 `"cat"`,
			"predict -weights list.csv x":         "not a model file",
			"map classes/0 -o list.csv":           "list.csv",
		},
	} {
		for args, want := range cases {
			var stderr strings.Builder
			got := Main(recipes.Default(), strings.Fields(args), nil, io.Discard, &stderr)
			lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(stderr.String()), "\n"), func(l string) bool {
				return strings.HasPrefix(l, "level=")
			})
			if got != code || len(lines) != 1 || !strings.Contains(lines[0], want) {
				t.Errorf("%s: exit %d, %q; want %d, %q", args, got, lines, code, want)
			}
		}
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestResultsThatCannotBeWrittenFail(t *testing.T) {
	if code := Main(recipes.Default(), []string{"models"}, nil, closedPipe{}, io.Discard); code != 1 {
		t.Errorf("exit %d", code)
	}
}

func TestHelpGivesTheAngleConvention(t *testing.T) {
	for _, args := range []string{"help", "predict -h", "help map"} {
		if stdout, _ := scratch(t).run(0, args); !strings.Contains(stdout, "counter-clockwise") {
			t.Errorf("%s: %s", args, stdout)
		}
	}
}

func TestShellWord(t *testing.T) {
	if got, want := shellWord("it's $HOME"), `'it'\''s $HOME'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
