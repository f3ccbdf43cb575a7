package cnn

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
)

const batch = 32

func usage() (cpu time.Duration, peakMB float64) {
	var u syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), float64(u.Maxrss / 1024)
}

// report gives the images a second of the median call, after two that warm up:
// by the clock, and by CPU time, which other processes disturb less. The peak
// memory is the whole process's.
func report(b *testing.B, work func()) {
	work()
	work()
	var walls, cpus []time.Duration
	for b.Loop() {
		before, _ := usage()
		start := time.Now()
		work()
		after, _ := usage()
		walls, cpus = append(walls, time.Since(start)), append(cpus, after-before)
	}
	for unit, times := range map[string][]time.Duration{"images/s": walls, "images/cpu-s": cpus} {
		slices.Sort(times)
		b.ReportMetric(batch/times[len(times)/2].Seconds(), unit)
	}
	_, peak := usage()
	b.ReportMetric(peak, "peak-MB")
}

// BenchmarkNetworks times a step of Adam, and a prediction, on 32 RGB images of 128 x 128.
func BenchmarkNetworks(b *testing.B) {
	bars, images := data.Bars(batch, 1), someBars(batch)
	for _, name := range Names() {
		b.Run(name, func(b *testing.B) {
			m := must(New(name, Defaults(), bars.Classes(), 1))
			b.Run("train", func(b *testing.B) {
				c := train.Defaults()
				c.Rate, c.Clip, c.Batch, c.Epochs = 0.001, 0, batch, 1e6
				t := must(train.New(m, bars, c))
				report(b, func() {
					stop := func() error { return context.Canceled } // after a step
					if err := t.Run(b.Context(), stop); !errors.Is(err, context.Canceled) {
						b.Fatal(err)
					}
				})
			})
			b.Run("predict", func(b *testing.B) {
				p := graph.NewPredictor(m)
				report(b, func() { must(p.Predict(images...)) })
			})
		})
	}
}
