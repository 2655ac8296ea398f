package convlstm

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Keras's defaults.
const (
	batchSize                           = 32
	learningRate, beta1, beta2, epsilon = 1e-3, 0.9, 0.999, 1e-7
)

// trainer optimizes a network with Adam. Each batch is split into two fixed halves, one for each
// workspace, whose gradients are added in order, so the result is independent of the thread count.
type trainer[T kernel.Float] struct {
	*network[T]
	workspaces                [2]*workspace[T]
	firstMoment, secondMoment []T
	stepCount                 int
	// denseGradients has a buffer for each worker of applyAdam.
	denseGradients [][]T
}

func newTrainer[T kernel.Float](n *network[T], random *rand.Rand) *trainer[T] {
	t := &trainer[T]{network: n, firstMoment: make([]T, len(n.weights)), secondMoment: make([]T, len(n.weights))}
	for i := range t.workspaces {
		t.workspaces[i] = newWorkspace(n, batchSize/2, rand.NewPCG(random.Uint64(), random.Uint64()))
	}
	return t
}

// trainBatch performs one optimizer step on the batch with the given classes, and returns the loss
// before the step. loadSample writes sample i of the batch to dst.
func (t *trainer[T]) trainBatch(ctx context.Context, classes []int32, loadSample func(i int, dst []T)) (float64, error) {
	var losses [2]float64
	err := work.ParallelFor(ctx, len(t.workspaces), func(ctx context.Context, _, half int) (err error) {
		w := t.workspaces[half]
		from, to := half*len(classes)/2, (half+1)*len(classes)/2
		if from == to {
			w.sampleCount = 0
			clear(w.gradient)
			return nil
		}
		for i := from; i < to; i++ {
			loadSample(i, w.getInput(i-from))
		}
		if err := w.forward(ctx, to-from); err != nil {
			return err
		}
		losses[half], err = w.backward(ctx, classes[from:to], len(classes))
		return err
	})
	if err != nil {
		return 0, err
	}
	return losses[0] + losses[1], t.applyAdam(ctx)
}

// applyAdam updates all weights. The dense layer has most of them, so its gradient is computed a
// few rows at a time and consumed while it is in cache.
func (t *trainer[T]) applyAdam(ctx context.Context) error {
	const chunkRows = 16 * kernel.TileRows
	t.stepCount++
	step := float64(t.stepCount)
	rate := learningRate * math.Sqrt(1-math.Pow(beta2, step)) / (1 - math.Pow(beta1, step))
	adam := kernel.Adam[T]{LearningRate: T(rate), OneMinusBeta1: 1 - beta1, OneMinusBeta2: 1 - beta2, Epsilon: epsilon}
	vectors := kernel.VectorsOf(ctx)
	update := func(offset int, gradientA, gradientB []T) {
		adam.Update(vectors, t.weights[offset:][:len(gradientA)], t.firstMoment[offset:], t.secondMoment[offset:], gradientA, gradientB)
	}
	first, second := t.workspaces[0], t.workspaces[1]
	update(0, first.gradient[:t.dense.offset], second.gradient)
	update(t.output.offset, first.gradient[t.output.offset:], second.gradient[t.output.offset:])

	denseRows := t.dense.inputs + 1
	t.denseGradients = kernel.Resize(t.denseGradients, work.ThreadCount(ctx))
	return work.ParallelFor(ctx, kernel.CeilDiv(denseRows, chunkRows), func(ctx context.Context, worker, chunk int) error {
		firstRow := chunk * chunkRows
		rowCount := min(chunkRows, denseRows-firstRow)
		t.denseGradients[worker] = kernel.Resize(t.denseGradients[worker], 2*rowCount*t.hiddenUnits)
		gradientA, gradientB := t.denseGradients[worker][:rowCount*t.hiddenUnits], t.denseGradients[worker][rowCount*t.hiddenUnits:]
		err := cmp.Or(
			first.computeDenseWeightGradient(ctx, firstRow, kernel.NewDense(rowCount, t.hiddenUnits, gradientA)),
			second.computeDenseWeightGradient(ctx, firstRow, kernel.NewDense(rowCount, t.hiddenUnits, gradientB)),
		)
		update(t.dense.offset+firstRow*t.hiddenUnits, gradientA, gradientB)
		return err
	})
}
