package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// GainsFromPooling reports whether [Shape.PooledGradient] can serve, and is quicker.
func (s Shape) GainsFromPooling() bool {
	return s.Groups == 1 && s.In <= 8 && s.Y.Dilation == 1 && s.X.Dilation == 1
}

// PooledGradient plans dw for a convolution z that is max pooled into y. Only the
// winner of each pool has a gradient, so it sums those windows of x alone.
func (s Shape) PooledGradient(pool Shape) func(dw, x, z, y, dy []float32) {
	d, l := direct{s}, pool.windows()
	corners := d.corners(1)
	for i, link := range l.Links {
		l.Links[i].W = corners[int(link.X)/s.Out]
	}
	zs, ys, filter := s.outputs()/s.Images, pool.outputs()/s.Images, s.weights()/s.Out
	images, bands := split(s.Images, ceil(s.Images, sumTasks), 1), split(len(l.Heads), 256, 1)
	var tables parallel.Pool[[]int32]
	return func(dw, x, z, y, dy []float32) {
		d.withPadding(x[:s.inputs()], func(x []float32) {
			sumParts(dw, images.count(), 1, func(dw []float32, part, _ int) {
				sums, winners := panels.get(len(dw)), tables.Get()
				defer panels.put(sums)
				defer tables.Put(winners)
				clear(*sums)
				if *winners == nil {
					*winners = make([]int32, ys)
				}
				p := kernel.Patches{Step: s.Out, Rows: s.Y.Size, N: s.X.Size * s.In, XRow: d.line()}
				some := l
				for i, last := images.bounds(part); i < last; i++ {
					p.X = x[i*d.image():]
					for band := range bands.count() {
						from, to := bands.bounds(band)
						some.Heads = l.Heads[from:to]
						some.Winners(*winners, z[i*zs:][:zs], y[i*ys:][:ys])
						for c := range s.Out {
							p.Corners, p.Gains = (*winners)[from*s.Out+c:to*s.Out], dy[i*ys+from*s.Out+c:]
							p.Add((*sums)[c*filter:])
						}
					}
				}
				kernel.Transpose(dw, *sums, s.Out, filter, s.Out, filter)
			})
		})
	}
}
