package graph

import (
	"fmt"

	"github.com/striate/striate/data"
)

// Input says how images are shown to a model. It is saved with the model, and whatever
// predicts, trains or probes applies it, so that a Go program gives the command's answers.
type Input struct {
	// Channel is the one that the model sees, from 1, or 0 for all. An image of one channel is taken as it is.
	Channel int
	// Stored says that the model takes deep images as they are, not in 8 bits. It is the model's nature, and is not saved.
	Stored bool
}

// SetChannel makes m see one channel of its images, from 1, or all of them for 0.
func SetChannel(m Model, channel int) error {
	spec := m.Spec()
	switch {
	case spec.Input != nil:
		spec.Input.Channel = channel
	case channel != 0:
		return fmt.Errorf("%s cannot keep a channel, as its Spec has no Input", spec.Name)
	}
	return nil
}

// Apply returns the image as the model is to see it. A nil Input keeps all channels.
func (in *Input) Apply(img *data.Image) (*data.Image, error) {
	if in == nil || img == nil || in.Channel == 0 || img.Channels == 1 {
		return img, nil
	}
	if in.Channel > img.Channels {
		return nil, fmt.Errorf("the model sees channel %d, but the image has %d", in.Channel, img.Channels)
	}
	return &data.Image{Width: img.Width, Height: img.Height, Channels: 1, Pix: img.Plane(in.Channel - 1)}, nil
}

// Dataset returns d with [Input.Apply] done to each image.
func (in *Input) Dataset(d data.Dataset) data.Dataset { return shown{Dataset: d, input: in} }

type shown struct {
	data.Dataset
	input *Input
}

func (s shown) Image(i int) (*data.Image, error) {
	img, err := s.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	img, err = s.input.Apply(img)
	if err != nil {
		return nil, data.Blame(s.Label(i).Name, err)
	}
	return img, nil
}
