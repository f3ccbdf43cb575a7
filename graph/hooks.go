package graph

import "github.com/striate/striate/data"

// The interfaces here are optional, and concern building a model. Package train has those for training it.

// A Checker can find fault with itself. Settings are checked before a job starts, and a model
// once it has taken a file's weights, as one whose tensors hold indices must be.
type Checker interface {
	Check() error
}

// A Suiter is settings, some of which may be left to the training images, such as a CNN's size.
type Suiter interface {
	Suit(training data.Dataset) error
}

// Sized are the settings of a model that can be large. A file is checked against them before memory is taken.
type Sized interface {
	// FewestWeights is at most the number that the named model has.
	FewestWeights(model string, classes int) int64
}

// An Initialiser is a model that can start from a file which does not match it tensor for tensor,
// such as one with other classes.
type Initialiser interface {
	Init(*File) error
}

// Traced are the settings of a model that learns a map from tracings, in place of classes.
type Traced interface {
	// LearnsFromTracings only marks them.
	LearnsFromTracings()
}
