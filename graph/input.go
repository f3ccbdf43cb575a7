package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
)

// Input says how images are shown to a model. It is saved with the model, and whatever
// predicts, trains or probes applies it, so that a Go program gives the command's answers.
type Input struct {
	// The model sees one channel, if either is set, as for a [data.Reader]. A grey image is taken as it is.
	Channel     int
	ChannelName string
	// Scale takes deep images to 8 bits. Training fits it for a classifier, so that brightness
	// can be learned. While it is zero, each image is stretched by itself.
	Scale data.Scale
	// Mend says that a sensor's faulty lines are mended first, by [data.Image.Mended].
	// The models of the first release learned from such images.
	Mend bool
	// Stored says that the model takes deep images as they are. Its constructor sets this, and it is not saved.
	Stored bool
}

// SetChannel makes m see the channel that r reads.
func SetChannel(m Model, r data.Reader) error {
	spec := m.Spec()
	switch {
	case spec.Input != nil:
		spec.Input.Channel, spec.Input.ChannelName = r.Channel, r.ChannelName
	case r.Channel != 0 || r.ChannelName != "":
		return fmt.Errorf("%s cannot keep a channel, as its Spec has no Input", spec.Name)
	}
	return nil
}

// Reader returns a reader of the model's channel, which a stack needs if each channel is a page.
func (in *Input) Reader() data.Reader {
	r := data.DefaultReader()
	if in != nil {
		r.Channel, r.ChannelName = in.Channel, in.ChannelName
	}
	return r
}

// Apply returns the image as the model is to see it. A nil Input is as the zero one.
func (in *Input) Apply(img *data.Image) (*data.Image, error) {
	if in == nil || img == nil {
		return img.Stretched(), nil
	}
	img, err := in.pickChannel(img)
	if err != nil || in.Stored {
		return img, err
	}
	if in.Mend {
		img = img.Mended()
	}
	return img.Scaled(in.Scale), nil
}

func (in *Input) pickChannel(img *data.Image) (*data.Image, error) {
	at := img.Position
	switch {
	case in.Channel == 0 && in.ChannelName == "":
		return img, nil
	case in.ChannelName != "" && strings.EqualFold(at.ChannelName, in.ChannelName):
		return img, nil
	case in.Channel != 0 && at.Channel == in.Channel:
		return img, nil
	case in.Channel != 0 && at.Channel == 0:
		return img.Channel(in.Channel)
	case at.Channel == 0 && img.Channels == 1:
		return img.Channel(0) // which fails for a mean of channels
	}
	return nil, fmt.Errorf("the model sees channel %s, which the image is not: read it with the model's Input.Reader",
		cmp.Or(in.ChannelName, strconv.Itoa(in.Channel)))
}

// Dataset returns d with [Input.Apply] done to each image.
func (in *Input) Dataset(d data.Dataset) data.Dataset { return shown{Dataset: d, show: in.Apply} }

// Fit gives the input the scale of d's deep images, unless it has a scale or needs none.
func (in *Input) Fit(d data.Dataset) (err error) {
	if in != nil && !in.Stored && in.Scale == (data.Scale{}) {
		in.Scale, err = data.ScaleOf(shown{Dataset: d, show: in.pickChannel})
	}
	return err
}

type shown struct {
	data.Dataset
	show func(*data.Image) (*data.Image, error)
}

func (s shown) Image(i int) (*data.Image, error) {
	img, err := s.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	if img, err = s.show(img); err != nil {
		return nil, data.Blame(s.Label(i).Name, err)
	}
	return img, nil
}

// The metadata that holds an Input.
const channelKey, channelNameKey, scaleKey, mendKey = "channel", "channel_name", "scale", "mend"

func (f *File) putInput(in Input) error {
	if in.Channel != 0 {
		f.Metadata[channelKey] = strconv.Itoa(in.Channel)
	}
	if !in.Mend && !in.Stored {
		f.Metadata[mendKey] = "false"
	}
	if in.ChannelName != "" {
		f.Metadata[channelNameKey] = in.ChannelName
	}
	if in.Scale == (data.Scale{}) {
		return nil
	}
	scale, err := json.Marshal(in.Scale)
	f.Metadata[scaleKey] = string(scale)
	return err
}

// Input returns that of the file's model. One of the first release has no scale, so it mends and stretches each image.
func (f *File) Input() (in Input, err error) {
	in.ChannelName = f.Metadata[channelNameKey]
	in.Mend = f.Metadata["format"] == "striate" && f.Metadata[mendKey] != "false"
	if in.Channel, err = strconv.Atoi(cmp.Or(f.Metadata[channelKey], "0")); err != nil || in.Channel < 0 {
		return in, fmt.Errorf("%s: the file is damaged: its channel is %q", f.Path, f.Metadata[channelKey])
	}
	err = json.Unmarshal([]byte(cmp.Or(f.Metadata[scaleKey], "{}")), &in.Scale)
	if err != nil || in.Scale.White < in.Scale.Black {
		return in, fmt.Errorf("%s: the file is damaged: its scale is %q", f.Path, f.Metadata[scaleKey])
	}
	return in, nil
}

// GetInput gives m the file's channel and scale.
func (f *File) GetInput(m Model) error {
	saved, err := f.Input()
	spec := m.Spec()
	switch {
	case err != nil:
		return err
	case spec.Input != nil:
		saved.Stored = spec.Input.Stored
		saved.Mend = saved.Mend && !saved.Stored
		*spec.Input = saved
	case saved != Input{Mend: saved.Mend}:
		return fmt.Errorf("%s: the file has a channel or a scale, which %s cannot keep", f.Path, spec.Name)
	}
	return nil
}
