package train

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
)

// CrossEntropy is the mean of -log softmax(logits)[class], a scalar, for a graph
// of your own. logits are [batch, classes], and classes is [batch] whole numbers
// as float32. Unlike gorgonia's softmax, it does not overflow.
func CrossEntropy(logits, classes *G.Node) *G.Node {
	column := op.Reshape(classes, logits.Shape()[0], 1)
	return G.Must(G.Mean(Loss(graph.Logits, logits, op.Concat(column, column))))
}
