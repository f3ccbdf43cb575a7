package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestMapSaliency(t *testing.T) {
	b := scratch(t)
	b.run(0, "generate scenes -n 16 -o in")
	b.run(0, "train -model cnn6 -data in -set size=16 -epochs 1 -out cnn")
	b.run(0, "train -model retinotopic -init cnn -data in -epochs 1 -out run")
	b.run(0, "map -weights run -o maps -label fish in/fish")
	rows := b.table(string(b.read("maps/summary.csv")))
	files, _ := filepath.Glob("maps/*-saliency.*")
	if len(rows) != 2 || len(files) != 6 || rows[0]["prior"] != "fish" || rows[0]["where_label"] == "" {
		t.Errorf("wrote %v, and %v", files, rows)
	}
	b.run(0, "map -weights run -o maps -fixation 20,100 in/fish")
	row := b.table(string(b.read("maps/summary.csv")))[0]
	if row["x"] != "20" || row["y"] != "100" || row["radius"] != "20" || row["prior"] != "" {
		t.Errorf("got %v", row)
	}
	_, stderr := b.run(1, "map -weights run -o maps -fixation 20,129 in/fish/scenes-000002.png")
	row = b.table(string(b.read("maps/summary.csv")))[1]
	if !strings.Contains(stderr, "(20, 129), is outside the image") || row["y"] != "100" {
		t.Errorf("got %q, and %v", stderr, row)
	}
	b.run(0, "map -weights run -o maps -fixation 20.5,127.9 in/fish")
	b.run(0, "train -init run -data in -epochs 1 -set learn=whole -out whole")
	b.run(0, "train -init whole -data in -epochs 1 -out boxes")
	if out, _ := b.run(0, "map -weights boxes -o maps in/fish"); !strings.Contains(out, "where ") {
		t.Errorf("the second stage ignored the boxes: %s", out)
	}
	b.run(1, "map -o maps in/fish") // its summary is of the other kind
	for _, flags := range []string{
		"-weights run -label cat", "-weights run -signed", "-weights run -save vectors", "-label fish", "-weights cnn",
	} {
		b.run(2, "map -o other in/fish "+flags)
	}

	b.write("in/boxes.csv", append(b.read("in/boxes.csv"), "fish/scenes-000002.png,fish,100,100,140,120\n"...))
	_, out := b.run(1, "train -model retinotopic -data in -out bad")
	if !strings.Contains(out, "boxes.csv: line 18: the box from (100, 100) to (140, 120) reaches outside") {
		t.Errorf("got %q", out)
	}
}
