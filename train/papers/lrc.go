package papers

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/train/experiment"
)

// An lrcRun adds an experiment's results for one readout to a report.
type lrcRun func(*lrcLab, *experiment.Report)

// lrcExperiments has one for each of the poster's claims.
func lrcExperiments() []experiment.Experiment {
	of := func(name, summary string, readouts []lrcReadout, run lrcRun) experiment.Experiment {
		e := experiment.Experiment{
			Name: "lrc/" + name, Summary: summary, Seeds: 3,
			Data: "CIFAR-10 or other labelled images, in place of the generated layouts",
			Run:  func(l *experiment.Lab) (*experiment.Report, error) { return eachReadout(l, readouts, run) },
		}
		for _, readout := range readouts {
			e.Models = append(e.Models, readout.model)
		}
		return e
	}
	both := lrcReadouts
	return []experiment.Experiment{
		of("links", "accuracy with no lateral links, local ones, and each share of long ones", both, lrcLinks),
		of("frequency", "what long links gain on low-pass and on high-pass images", both, lrcFrequency),
		of("penalty", "length, accuracy and survivors under the length penalty", both, lrcPenalty),
		of("lesion", "cutting the surviving long links, against local ones of like weight", both, lrcLesion),
		of("shuffled", "whether long links survive on images without long-range structure", both, lrcShuffled),
		of("cnn", "accuracy for each parameter from dilated skips, against another layer",
			[]lrcReadout{{model: lrc.CNNName}}, lrcCNN),
	}
}

// eachReadout runs an experiment for each readout that was asked for. The figures of all but the first bear its name.
func eachReadout(l *experiment.Lab, readouts []lrcReadout, run lrcRun) (*experiment.Report, error) {
	w, err := openLRCLab(l)
	if err != nil {
		return nil, err
	}
	r := new(experiment.Report)
	for i, readout := range readouts {
		if len(l.Models) > 0 && !slices.Contains(l.Models, readout.model) {
			continue
		}
		drawn := len(r.Figures)
		w.readout = readout
		if run(w, r); i > 0 && len(r.Figures) > drawn {
			r.Figures[drawn].Name = readout.model
		}
	}
	return r, w.err
}

// fixed trains a sheet that keeps all its links, free of the penalty.
func (w *lrcLab) fixed(v view, long float64) experiment.Sample {
	return w.trial(lrc.Name, v, "penalty=0", "prune=0", fmt.Sprint("long=", long))
}

var usualShare = lrc.Defaults().Long

const lengthLabel = "total length (thousands of units)"

func lrcLinks(w *lrcLab, r *experiment.Report) {
	t := r.Add(w.caption("There is no penalty and no pruning."), "lateral links", "number", lengthLabel, "accuracy (%)",
		"over local ones")
	none, local := w.trial(lrc.Name, wholeView, "prune=0", "links=0"), w.fixed(wholeView, 0)
	var lengths, shares []float64
	var samples []experiment.Sample
	add := func(name string, s experiment.Sample) {
		t.Add(name, fmt.Sprintf("%.0f", s.Mean("links")), fmt.Sprintf("%.0f", s.Mean("length")),
			s.Spread("accuracy", 1), gain(s, local).spread(1))
		lengths, samples = append(lengths, s.Mean("length")), append(samples, s)
	}
	add("none", none)
	for _, share := range []float64{0, 0.1, 0.25, usualShare, 1} {
		add(fmt.Sprintf("%g%% long", 100*share), w.fixed(wholeView, share))
		shares = append(shares, 100*share)
	}
	g := gain(w.fixed(wholeView, usualShare), local)
	r.Claims()("long links improve accuracy over as many local ones", g.significant(), "%.1f points with %.0f%% long",
		g.mean(), 100*usualShare)
	r.Draw(plot.Row(
		bySeed("At one number of links, for each seed", "long links (%)", shares, samples[1:]),
		bySeed("Accuracy against cost", lengthLabel, lengths, samples)))
}

// bySeed draws the samples' accuracy with a curve for each seed, so that noise shows as noise.
func bySeed(title, label string, x []float64, samples []experiment.Sample) *plot.Figure {
	curves := make([]plot.Series, len(samples[0]))
	for _, s := range samples {
		for seed := range min(len(s), len(curves)) {
			curves[seed].X, curves[seed].Y = x, append(curves[seed].Y, s[seed]["accuracy"])
		}
	}
	return plot.Curves(title, label, "accuracy (%)", curves...)
}

func lrcFrequency(w *lrcLab, r *experiment.Report) {
	t := r.Add(w.caption("Low-pass images go through 8x8 pixels, and high-pass ones are the rest. "+
		"Each network is trained on its own kind, without the penalty."),
		"images", "local links (%)", fmt.Sprintf("%g%% long (%%)", 100*usualShare), "gain")
	gains := map[string]difference{}
	for _, v := range []view{wholeView, lowView, highView} {
		local, long := w.fixed(v, 0), w.fixed(v, usualShare)
		gains[v.name] = gain(long, local)
		t.Add(v.name, local.Spread("accuracy", 1), long.Spread("accuracy", 1), gains[v.name].spread(1))
	}
	low, high := gains[lowView.name], gains[highView.name]
	r.Claims()("long links gain more on low frequencies than on high", minus(low, high).significant(),
		"%.1f points against %.1f", low.mean(), high.mean())
}

func lrcPenalty(w *lrcLab, r *experiment.Report) {
	s, free, local := w.trial(lrc.Name, wholeView), w.fixed(wholeView, usualShare), w.fixed(wholeView, 0)
	header := []string{"links", "long links", lengthLabel, "accuracy (%)"}
	row := func(name string, s experiment.Sample, when string) []string {
		return []string{
			name, s.Spread(when+"links", 0), s.Spread(when+"long", 0),
			s.Spread(when+"length", 0), s.Spread(when+"accuracy", 1),
		}
	}
	point := func(curve *plot.Series, s experiment.Sample, when string) {
		curve.Add(s.Mean(when+"length"), s.Mean(when+"accuracy"))
	}
	during, after := plot.Series{Name: "through training"}, plot.Series{Name: "at the end, by penalty"}
	t := r.Add(w.caption("Through training, at the default penalty."), append([]string{"training done"}, header...)...)
	for part := 1; part <= lrcParts; part++ {
		t.Add(row(fmt.Sprint(100*part/lrcParts, "%"), s, atPart(part))...)
		point(&during, s, atPart(part))
	}
	t = r.Add("At the end, for each penalty.", append([]string{"penalty"}, header...)...)
	t.Add(row("0, unpruned, local links", local, "")...)
	t.Add(row("0, unpruned", free, "")...)
	point(&after, free, "")
	for _, times := range []float64{0, 0.25, 1, 4} {
		penalty, other := times*lrc.Defaults().Penalty, s
		if times != 1 {
			other = w.trial(lrc.Name, wholeView, fmt.Sprint("penalty=", penalty))
		}
		t.Add(row(fmt.Sprint(penalty), other, "")...)
		point(&after, other, "")
	}
	claim, start, early := r.Claims(), atPart(0), atPart(1)
	unpenalised := w.trial(lrc.Name, wholeView, "penalty=0")
	shorter := minus(unpenalised.Of("length"), s.Of("length")).significant()
	falls := minus(s.Of(early+"length"), s.Of("length")).significant()
	rises := minus(s.Of("accuracy"), s.Of(early+"accuracy")).significant()
	claim("total length falls as accuracy rises, and further than by pruning alone", shorter && falls && rises,
		"length is down %.1f%% in all; after the first fifth it fell from %.0f to %.0f, as accuracy went from %.1f%% "+
			"to %.1f%%",
		100-100*s.Mean("length")/s.Mean(start+"length"), s.Mean(early+"length"), s.Mean("length"),
		s.Mean(early+"accuracy"), s.Mean("accuracy"))
	share := s.Mean("long") / s.Mean(start+"long")
	claim("a few long links survive: some, but under a quarter", !slices.Contains(s.Of("long"), 0) && share < 0.25,
		"%.1f%% of them; accuracy is %.1f points over local links, and %.1f without the penalty", 100*share,
		gain(s, local).mean(), gain(free, local).mean())
	r.Draw(plot.Row(plot.Curves("Accuracy against cost", lengthLabel, "accuracy (%)", during, after),
		plot.Key(during, after)))
}

func lrcLesion(w *lrcLab, r *experiment.Report) {
	s := w.trial(lrc.Name, wholeView)
	t := r.Add(w.caption("Links are cut after training with the penalty. Matched links have one sign, and weights "+
		"within a tenth."), "cut", "links", "accuracy (%)", "points lost")
	lost := func(cut string) difference { return minus(s.Of("accuracy"), s.Of(cut)) }
	t.Add("nothing", "0", s.Spread("accuracy", 1), "")
	for _, row := range [][3]string{
		{"matched local links", "matched", "local cut"},
		{"matched long links", "matched", "long cut"},
		{"all long links", "long", "all long cut"},
	} {
		t.Add(row[0], s.Spread(row[1], 0), s.Spread(row[2], 1), lost(row[2]).spread(1))
	}
	long, local := lost("long cut"), lost("local cut")
	r.Claims()("cutting long links hurts more than cutting local ones", minus(long, local).significant(),
		"%.1f points against %.1f", long.mean(), local.mean())
}

func lrcShuffled(w *lrcLab, r *experiment.Report) {
	t := r.Add(w.caption(fmt.Sprintf("A shuffled image has its %dx%d tiles in an order of its own. "+
		"A one-tile image has one of them, at a random place on grey. The penalty is the default.", w.tile, w.tile)),
		"images", "accuracy (%)", "local survivors", "long survivors", "points lost by cutting the long")
	var survivors []float64
	for _, v := range []view{wholeView, w.scattered("shuffled", math.MaxInt), w.scattered("one-tile", 1)} {
		s := w.trial(lrc.Name, v)
		t.Add(v.name, s.Spread("accuracy", 1), minus(s.Of("links"), s.Of("long")).spread(0), s.Spread("long", 0),
			minus(s.Of("accuracy"), s.Of("all long cut")).spread(1))
		survivors = append(survivors, s.Mean("long"))
	}
	claim := r.Claims()
	for i, images := range []string{"shuffled tiles", "one tile"} {
		claim("under a tenth as many long links survive on "+images, survivors[i+1] < survivors[0]/10,
			"%.0f against %.0f", survivors[i+1], survivors[0])
	}
}

func lrcCNN(w *lrcLab, r *experiment.Report) {
	network := func(set ...string) experiment.Sample {
		return w.trial(lrc.CNNName, wholeView, append([]string{"widths=16,32,32"}, set...)...)
	}
	t := r.Add(w.caption("The base has convolutions of 16, 32 and 32 channels. "+
		"What is added lies after the third, or beside it."),
		"network", "parameters", "accuracy (%)", "gain", "gain for 1,000 parameters")
	base := network("skips=")
	t.Add("base", fmt.Sprintf("%.0f", base.Mean("parameters")), base.Spread("accuracy", 1), "", "")
	add := func(name string, set ...string) experiment.Sample {
		s, each := network(set...), difference{}
		for _, points := range gain(s, base) {
			if added := s.Mean("parameters") - base.Mean("parameters"); added > 0 {
				each = append(each, 1000*points/added)
			}
		}
		t.Add(name, fmt.Sprintf("%.0f", s.Mean("parameters")), s.Spread("accuracy", 1), gain(s, base).spread(1),
			strings.TrimPrefix(each.spread(2), experiment.NotRun))
		return s
	}
	// A narrow layer shrinks the classifier, so with ten channels the network is no larger than it was.
	layer := add("another layer", "widths=16,32,32,32", "skips=")
	narrow := add("a narrow layer", "widths=16,32,32,10", "skips=")
	add("a skip that is not dilated", "skips=3", "groups=1", "dilation=1")
	full := add("a long-range skip", "skips=3", "groups=1")
	sparse := add("a long-range skip, like channel to like", "skips=3", "groups=0")
	claim := r.Claims()
	beats := func(text string, skip, layer experiment.Sample) {
		g := gain(skip, layer)
		claim(text, g.significant() && g.mean() > 0.5, "%.1f%% against %.1f%%", skip.Mean("accuracy"),
			layer.Mean("accuracy"))
	}
	beats("a long-range skip beats another layer of its size, by half a point", full, layer)
	beats("a sparse one beats a narrow layer, by half a point", sparse, narrow)
}
