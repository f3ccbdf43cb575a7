package avs

import (
	"fmt"
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A figure is a [Detector]'s orientation network: a U-Net that follows turns and mirrors, and tells the main object
// from its ground. A stage is named for the side of its cells, in pixels of the view.
type figure struct {
	down2, down4, down8, down16, up8, up4, up2 stage

	mask, attention *layers.TiedConv
	summary         [2]*layers.TiedConv // of the cells that are attended to
	vote, context   *layers.TiedConv
	network
}

// figureContext is the number of features in which a figure describes the picture, whichever way that is turned.
const figureContext = 16

func newFigure(r *rand.Rand, s Settings) *figure {
	n := new(figure)
	b, cones, features := networkBuilder{&n.network, r}, coneStages(s.ConeSomas), s.Features
	brightness := stage{side: 2, channels: layers.Invariant(brightnessFacts)}
	n.down2 = b.stage("down2", 2, features[0], 0, cones[0], brightness)
	if s.LinearStart {
		n.down2.inputs[1].conv.Activation = layers.Identity
	}
	n.down4 = b.stage("down4", 4, features[1], 1, n.down2, cones[1])
	n.down8 = b.stage("down8", 8, features[2], 1, n.down4, cones[2])
	n.down16 = b.stage("down16", 16, features[3], 2, n.down8, cones[3])
	n.up8 = b.stage("up8", 8, features[2], 2, n.down16, n.down8)
	n.up4 = b.stage("up4", 4, features[1], 1, n.up8, n.down4)
	n.up2 = b.stage("up2", 2, features[0], 1, n.up4, n.down2)

	n.mask = b.head("mask", n.up2.channels, layers.Invariant(1), -2)
	n.attention = b.head("attention", n.up4.channels, layers.Invariant(1), 0)
	hidden := layers.Regular(2 * features[3])
	for i, in := range []layers.Action{n.up4.channels.Beside(n.down16.channels), hidden} {
		n.summary[i] = b.conv(fmt.Sprint("summary", i+1), in, hidden, 1, 1, 1)
		n.summary[i].Activation = layers.ReLU
	}
	n.vote = b.conv("vote", hidden, layers.AngleBins(4), 1, 1, 1)
	n.context = b.conv("context", hidden, layers.Invariant(figureContext), 1, 1, 0.3)
	return n
}

// figureOutputs are three proposals for the long axis, each [N, 2], and what they rest on.
type figureOutputs struct {
	edges   *G.Node // from the features where the network attends
	extent  *G.Node // the principal axis of the mask
	matte   *G.Node // that of the brightness around the mask, which on a plain ground is exact
	mask    *G.Node // the logit that each cell is on the main object: [N, sheetSide, sheetSide, 1]
	context *G.Node // [N, figureFacts]
}

// figureFacts is the width of a figure's context: its own, the vote's length, three for each principal axis, and how
// sure the mask is.
const figureFacts = figureContext + 1 + 2*3 + 1

func (n *figure) apply(cones [retina.Octaves]*G.Node, brightness *G.Node) figureOutputs {
	g, images := brightness.Graph(), brightness.Shape()[0]
	down2 := n.down2.apply(cones[0], brightness)
	down4 := n.down4.apply(down2, cones[1])
	down8 := n.down8.apply(down4, cones[2])
	down16 := n.down16.apply(down8, cones[3])
	up4 := n.up4.apply(n.up8.apply(down16, down8), down4)
	mask := n.mask.Apply(n.up2.apply(up4, down2), nil)

	attention := layers.Named("object/attend/edges", op.Softmax(op.Reshape(n.attention.Apply(up4, nil), images, -1)))
	attended := op.Weigh(attention, op.Reshape(up4, images, -1, n.up4.channels.Len()))
	summary := op.Reshape(op.Concat(attended, layers.GlobalAveragePool(down16)), images, 1, 1, -1)
	summary = n.summary[1].Apply(n.summary[0].Apply(summary, nil), nil)
	bins := op.Reshape(n.vote.Apply(summary, nil), images, -1)
	vote := op.MatMul(bins, op.Constant(g, []float32{1, 1, -1, 1, -1, -1, 1, -1}, 4, 2))

	logits := op.Reshape(mask, images, -1)
	chance := G.Must(G.Sigmoid(logits))
	sure := layers.Named("object/attend/extent", op.Mul(chance, chance))
	// The matte reaches past the mask, to where the odds are 1 in 50.
	matte := op.Mul(G.Must(G.Sigmoid(op.Plus(logits, 4))), op.Reshape(op.Columns(brightness, 2, 3), images, -1))
	out := figureOutputs{edges: unit(vote), mask: mask}
	var extentFacts, matteFacts *G.Node
	out.extent, extentFacts = principalAxis(sure)
	out.matte, matteFacts = principalAxis(matte)
	sureness := op.Div(sum(sure), op.Plus(sum(chance), 0.1))
	out.context = op.Concat(op.Reshape(n.context.Apply(summary, nil), images, -1),
		logarithm(length(vote)), extentFacts, matteFacts, op.Times(sureness, 2))
	return out
}

// powers are 1, x, y, x² - y², 2xy and x² + y² for each cell of the sheet, which spans -1 to 1 with y up.
var powers = func() (table []float32) {
	for i := range sheetSide * sheetSide {
		x, y := float32(2*(i%sheetSide)+1)/sheetSide-1, 1-float32(2*(i/sheetSide)+1)/sheetSide
		table = append(table, 1, x, y, x*x-y*y, 2*x*y, x*x+y*y)
	}
	return table
}()

// principalAxis is that of a weight on each cell, [N, cells]. Its facts are the logarithms of the weights' sum, of
// their spread and of their elongation.
func principalAxis(weights *G.Node) (axis, facts *G.Node) {
	moments := op.MatMul(weights, op.Constant(weights.Graph(), powers, len(powers)/6, 6))
	mass := op.Plus(op.Columns(moments, 0, 1), 1e-4)
	mean := func(i int) *G.Node { return op.Div(op.Columns(moments, i, i+1), mass) }
	x, y := mean(1), mean(2)
	xx, yy := op.Mul(x, x), op.Mul(y, y)
	spread := op.Plus(op.Sub(mean(5), op.Add(xx, yy)), 1e-3)
	a, b := op.Sub(mean(3), op.Sub(xx, yy)), op.Sub(mean(4), op.Times(op.Mul(x, y), 2))
	elongation := op.Times(op.Concat(op.Div(a, spread), op.Div(b, spread)), 5)
	facts = op.Concat(op.Plus(op.Times(mass, 0.01), 0.01), op.Times(spread, 5), length(elongation))
	return unit(elongation), logarithm(facts)
}

// silhouetteLoss is the cross-entropy of the mask, over the root of the object's area so that a thin one counts too.
func silhouetteLoss(y, targets, gradient []float32) (loss float64) {
	if clear(gradient); targets[len(y)] == 0 {
		return 0
	}
	area := float32(16)
	for _, t := range targets[:len(y)] {
		area += t
	}
	weight := float32(0.3 / math.Sqrt(float64(area)))
	exponentiate(gradient, y)
	product := 1.0 // of 1 + exp(y), as one logarithm serves many cells
	for i, odds := range gradient {
		gradient[i] = weight * (odds/(1+odds) - targets[i])
		loss -= float64(targets[i] * min(y[i], mostExponent))
		if product *= float64(1 + odds); product > 1e200 {
			loss, product = loss+math.Log(product), 1
		}
	}
	return float64(weight) * (loss + math.Log(product))
}
