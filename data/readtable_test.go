package data

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func tableOf(t rapid.TB, text string, columns ...string) Dataset {
	source, err := parseTable([]byte(text), "t.csv", columns)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return source.All()
}

// describeTable gives the columns, then each row's numbers and class.
func describeTable(d Dataset) string {
	text := strings.Join(Columns(d), "|")
	for i := range d.Len() {
		img, _ := d.Image(i)
		text += fmt.Sprint(" ", values(img), d.Classes()[d.Label(i).Class])
	}
	return text
}

func TestTablesAsTheyAreSaved(t *testing.T) {
	const want = "CD4+|CD4- [1.5 -2]b [1065 0.25]a"
	for _, text := range []string{
		"CD4+,CD4-,label\n1.5,-2,b\n1065,.25,a\n",
		"\ufeffCounts;;\r\n\r\nLabel;CD4+;CD4-\r\nb;1,5;−2\r\n;;\r\na;1065;0,25\r\n",
		"CD4+\tCD4-\tClass\t\n 1.5 \t-2\tb\t\n1.065E+03\t0.25\ta\t\n",
		",CD4+,CD4-,label\n0,1.5,-2,b\n1,1065,0.25,a\n",
		"Id,Sample ID,CD4+,CD4-,label,split\n1,x,1.5,-2,b,train\n2,y,1065,0.25,a,test\n",
	} {
		if got := describeTable(tableOf(t, text)); got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestBadTablesNameLineAndColumn(t *testing.T) {
	for text, want := range map[string]string{
		"a,Size (µm),label\n1,2,x\n\n1,,y\n": "line 4: Size (µm) is blank",
		"a,b,label\n1,n/a,x\n":               `line 2: b is "n/a"`,
		"a,b,label\nNaN,1,x\n":               `line 2: a is "NaN"`,
		"a,b,label\n1,1e39,x\n":              `line 2: b is "1e39"`,
		"a,b,label\n1,2,\n":                  "line 2: label is blank",
		"a,b,label\n1.5,\"1,065\",x\n":       `line 2: b is "1,065": use one decimal mark`,
		"a;b;label\n980;1,065;x\n":           `line 2: b is "1,065": use one decimal mark`,
		"a;b;label\n0,5;1.065;x\n":           "use one decimal mark",
		"a,a,label\n1,2,x\n":                 `two columns are named "a"`,
		"a,,label\n1,2,x\n":                  "column 2, which has no name",
		"a,b,species\n1,2,x\n":               "a column named label",
		"id,label\n1,x\n":                    "no columns of numbers",
		"a,label\n":                          "no rows",
	} {
		if _, err := parseTable([]byte(text), "t.csv", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := parseTable([]byte("a,label\n1,0\n"), "t.csv", []string{"a", "Label"}); err == nil {
		t.Error("the label was read as a measurement")
	}
}

func TestColumnsAreFoundByName(t *testing.T) {
	const text, want = "Petal_Width,note,length,label\n1,dry,2,x\n", "length|petal width [2 1]x"
	columns := []string{"length", "petal width"}
	if got := describeTable(tableOf(t, text, columns...)); got != want {
		t.Error(got)
	}
	arranged, err := WithColumns(tableOf(t, text, "Petal_Width", "length"), columns)
	if err != nil || describeTable(arranged) != want {
		t.Error(arranged, err)
	}
	rows, lines, err := parseRows([]byte("New flowers\npetal width;length\n1;2\n\n3;4\n"), columns)
	if err != nil || !slices.Equal(lines, []int{3, 5}) || !slices.Equal(values(rows[1]), []float32{4, 3}) {
		t.Error(lines, err)
	}
	if _, _, err := parseRows([]byte("CD4-,size\n1,2\n"), []string{"CD4+", "size"}); err == nil {
		t.Error("CD4- was taken for CD4+")
	}
}

func TestFoldsAreStratifiedAndKeepCopiesTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		distinct, k := rapid.IntRange(6, 40).Draw(t, "rows"), rapid.IntRange(2, 6).Draw(t, "folds")
		copies, text := rapid.IntRange(1, 3).Draw(t, "copies"), "a,label\n"
		for i := range distinct * copies {
			text += fmt.Sprintf("%d,%d\n", i%distinct, i%distinct%5/2)
		}
		d := tableOf(t, text)
		folds, err := Folds(d, k, rapid.Uint64().Draw(t, "seed"))
		if err != nil {
			t.Fatal(err)
		}
		count := func(d Dataset) (byClass [3]float64) {
			for i := range d.Len() {
				byClass[d.Label(i).Class]++
			}
			return byClass
		}
		tested := map[string]int{}
		for _, fold := range folds {
			if fold.Test.Len() == 0 || fold.All().Len() != d.Len() || FindOverlap(fold.Train, fold.Test).Count > 0 {
				t.Fatalf("trains on %s, tests on %s", describeTable(fold.Train), describeTable(fold.Test))
			}
			for class, n := range count(fold.Test) {
				if math.Abs(n-count(d)[class]/float64(k)) >= float64(copies) {
					t.Fatalf("a fold has %v of %v", count(fold.Test), count(d))
				}
			}
			for i := range fold.Test.Len() {
				tested[fold.Test.Label(i).Name]++
			}
		}
		for i := range d.Len() {
			if name := d.Label(i).Name; tested[name] != 1 {
				t.Fatalf("%s is tested %d times", name, tested[name])
			}
		}
		if _, err := Folds(d, distinct+1, 1); err == nil {
			t.Fatal("there were more folds than different rows")
		}
	})
}

func TestCellsDependOnlyOnSeedAndIndex(t *testing.T) {
	row := func(n int, seed uint64) []float32 {
		img, _ := Cells(n, seed).Image(4)
		return values(img)
	}
	if !reflect.DeepEqual(row(5, 1), row(50, 1)) || reflect.DeepEqual(row(5, 1), row(5, 2)) {
		t.Error(row(5, 1), row(50, 1), row(5, 2))
	}
}

func FuzzTable(f *testing.F) {
	f.Add("a,b,label\n1.5,2,x\n")
	f.Add(";a;Class;split\n0;1,5;x;test\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _ = parseRows([]byte(text), []string{"a", "b"})
		source, err := parseTable([]byte(text), "t.csv", nil)
		for i := 0; err == nil && i < source.All().Len(); i++ {
			img, _ := source.All().Image(i)
			if slices.ContainsFunc(values(img), func(v float32) bool { return v-v != 0 }) {
				t.Errorf("row %d is %v", i, values(img))
			}
		}
	})
}
