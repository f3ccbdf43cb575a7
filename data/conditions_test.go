package data

import (
	"strings"
	"testing"
)

func TestConditionsAsTheyAreSaved(t *testing.T) {
	for _, text := range []string{
		"file,condition,sample\na.tif,wild type,m1\n",
		"\ufeffMy study\r\n\r\nSample ID;Notes;File Name;Treatment\r\n;;;\r\nm1;x; a.tif ;wild\u00a0type\r\n",
		"Image\tGroup\tSample\na.tif\twild  type\tm1",
	} {
		rows, err := parseConditions([]byte(text), "")
		if err != nil || len(rows) != 1 || rows[0] != (Condition{"a.tif", "wild type", "m1", rows[0].Line}) {
			t.Errorf("%q gives %v, %v", text, rows, err)
		}
	}
	if rows, err := parseConditions([]byte("file,condition,Dose (mg)\na,x,5"), "dose (mg)"); rows[0].Group != "5" {
		t.Error(rows, err)
	}
}

func TestBadConditionsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a.tif,ctrl":                      "no header row",
		"file,dose\na,1":                  "the columns are file, dose",
		"file,condition\n":                "no rows",
		"file,condition\na,ctrl\nb,":      "line 3: condition is blank",
		"file,condition,sample\na,ctrl,":  "line 2: sample is blank",
		"file,condition\na,ctrl\nb,Ctrl":  `an earlier row has "ctrl"`,
		"file,condition,condition\na,b,c": "two columns",
	} {
		if _, err := parseConditions([]byte(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzConditions(f *testing.F) {
	f.Add([]byte("file,condition,sample\na.tif,ctrl,m1\n"), "")
	f.Add([]byte("title\nfolder;dose\na;1\n"), "dose")
	f.Fuzz(func(t *testing.T, contents []byte, by string) {
		rows, _ := parseConditions(contents, by)
		for _, r := range rows {
			if r.File == "" || r.Group+r.Sample == "" {
				t.Errorf("took %+v", r)
			}
		}
	})
}
