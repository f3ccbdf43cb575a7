package survey

import (
	"encoding/csv"
	"fmt"
	"image"
	"image/draw"
	"io"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/avs/report"
	"github.com/striate/striate/internal/cell"
)

// Figures say how an [Orientation] draws its maps. The fields are those of [plot.Orientations].
type Figures struct {
	Spacing  int
	ScaleBar float64
}

const vectorsHeader = "x,y,angle_deg,strength"

var figureOutputs = []Output{
	{Kind: "map", Suffix: "-map.png"},
	{Kind: "map", Suffix: "-image.png"},
	{Kind: "vectors", Suffix: "-vectors.png"},
	{Kind: "vectors", Suffix: "-vectors.csv", Header: vectorsHeader + "\n"},
	{Kind: "defects", Suffix: "-map.png"},
	{Kind: "defects", Suffix: "-defects.csv", Header: "x,y,charge,direction\n"},
}

func (f Figures) flags() (flags []string) {
	if f.Spacing > 0 {
		flags = append(flags, "-spacing", fmt.Sprint(f.Spacing))
	}
	if f.ScaleBar > 0 {
		flags = append(flags, "-scale-bar", fmt.Sprint(f.ScaleBar))
	} else if f.ScaleBar < 0 {
		flags = append(flags, "-scale-bar", "none")
	}
	return flags
}

// writeReport brings report.html up to date. The results are whole without it, so a failure is only a warning.
func (s *Survey) writeReport() {
	if _, ofOrientation := s.layout.Result.(Statistics); !ofOrientation {
		return
	}
	if err := report.Write(s.folder.dir); err != nil {
		logrus.Warn("the report is not up to date: ", err)
	}
}

// saveFigures offers the map and its defects, the small image that the report sets beside it,
// and the vectors with their table.
func (o *Orientation) saveFigures(p *Page, picture plot.Orientations) {
	var defects []orientation.Defect
	if p.Wants("defects") {
		defects = orientation.DefaultDefectFinder().Find(picture.Map)
	}
	p.Save("-defects.csv", func(w io.Writer) error { return writeDefects(w, defects) })
	p.SavePicture("-map.png", func() image.Image {
		colours := picture.Colours()
		plot.MarkDefects(colours.(draw.Image), defects, p.Image.PixelSize)
		return colours
	})
	p.SavePicture("-image.png", picture.Preview)
	p.SavePicture("-vectors.png", picture.Vectors)
	p.Save("-vectors.csv", func(w io.Writer) error {
		rows := [][]string{strings.Split(vectorsHeader, ",")}
		for _, v := range picture.Grid() {
			rows = append(rows, []string{
				cell.Number(v.X).String(), cell.Number(v.Y).String(),
				cell.Angle(o.shown(v.Angle), 2).String(), cell.Precise(v.Strength).String(),
			})
		}
		return csv.NewWriter(w).WriteAll(rows)
	})
}
