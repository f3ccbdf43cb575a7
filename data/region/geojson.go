package region

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A geoObject is any object of GeoJSON (RFC 7946), with what QuPath adds. QuPath's coordinates are pixels.
type geoObject struct {
	Type        string
	ID          any
	Features    []json.RawMessage
	Geometry    *geoObject
	Geometries  []geoObject
	Coordinates json.RawMessage
	Plane       struct{ Z, T int } // from 0
	Properties  struct {
		Name           any
		Classification any // a name, or an object with a name or names
		ChildObjects   []json.RawMessage
	}
}

// parseGeoJSON reads a FeatureCollection, an array of features, or one feature or geometry.
func parseGeoJSON(contents []byte) (shapes []Shape, err error) {
	contents = bytes.TrimSpace(bytes.TrimPrefix(contents, []byte("\ufeff")))
	var top geoObject
	if bytes.HasPrefix(contents, []byte("[")) {
		err = json.Unmarshal(contents, &top.Features)
	} else if err = json.Unmarshal(contents, &top); err == nil && top.Type == "" {
		err = errors.New("it has no type")
	} else if top.Type != "FeatureCollection" {
		top.Features = []json.RawMessage{contents}
	}
	if err != nil {
		return nil, fmt.Errorf("not GeoJSON: %w", err)
	}
	const deepest = 16 // QuPath nests cells in annotations, and those in cores
	for level, depth := top.Features, 0; len(level) > 0; depth++ {
		if len(shapes)+len(level) > MaxShapes {
			return nil, errTooMany
		} else if depth == deepest {
			return nil, fmt.Errorf("its objects are nested more than %d deep", deepest)
		}
		var children []json.RawMessage
		for _, text := range level {
			var feature geoObject
			err := json.Unmarshal(text, &feature)
			shapes = append(shapes, feature.shape(err))
			children = append(children, feature.Properties.ChildObjects...)
		}
		level = children
	}
	return shapes, nil
}

func (o *geoObject) shape(malformed error) Shape {
	s := Shape{Name: cmp.Or(nameOf(o.Properties.Name), nameOf(o.ID)), Class: nameOf(o.Properties.Classification)}
	if o.Type == "Feature" {
		o = o.Geometry
	}
	switch {
	case malformed != nil:
		s.Err = fmt.Errorf("it is malformed: %w", malformed)
	case o == nil:
		s.Err = errors.New("it has no geometry")
	default:
		s.Plane = Plane{Z: o.Plane.Z + 1, Time: o.Plane.T + 1}
		s.Paths, s.Err = o.paths()
	}
	return s
}

// nameOf joins the names of a derived class as QuPath shows them: "Tumor: Positive".
func nameOf(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case float64:
		return fmt.Sprintf("%.15g", v)
	case map[string]any:
		return cmp.Or(nameOf(v["name"]), nameOf(v["names"]))
	case []any:
		var names []string
		for _, name := range v {
			names = append(names, nameOf(name))
		}
		return strings.Join(names, ": ")
	}
	return ""
}

func (o *geoObject) paths() (paths []Path, err error) {
	var lines [][][]*float64 // with pointers, so that null is not taken for 0
	switch o.Type {
	case "LineString":
		lines = make([][][]*float64, 1)
		err = json.Unmarshal(o.Coordinates, &lines[0])
	case "Polygon", "MultiLineString":
		err = json.Unmarshal(o.Coordinates, &lines)
	case "MultiPolygon":
		var polygons [][][][]*float64
		err = json.Unmarshal(o.Coordinates, &polygons)
		for _, rings := range polygons {
			lines = append(lines, rings...)
		}
	case "GeometryCollection":
		for _, part := range o.Geometries {
			more, err := part.paths()
			if err != nil {
				return nil, err
			}
			paths = append(paths, more...)
		}
	default:
		return nil, fmt.Errorf("its geometry is %.40q, which is no outline", o.Type)
	}
	malformed := fmt.Errorf("its coordinates are not those of a %s", o.Type)
	if err != nil {
		return nil, malformed
	}
	for _, line := range lines {
		path := Path{Closed: strings.HasSuffix(o.Type, "Polygon")}
		for _, p := range line {
			if len(p) < 2 || p[0] == nil || p[1] == nil {
				return nil, malformed
			}
			path.Points = append(path.Points, Point{*p[0], *p[1]})
		}
		paths = append(paths, path)
	}
	return paths, nil
}
