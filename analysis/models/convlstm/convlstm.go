// Package convlstm implements the series classifier of TSGM's tutorial: blocks of a convolution and
// an LSTM, each followed by dropout, and then two dense layers. It is trained in float32 with Adam
// on the categorical cross-entropy.
//
// The LSTM uses tanh. With the tutorial's ReLU the cell state is unbounded and training diverges.
package convlstm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// These limits keep the memory of one Fit within about 600 MB.
const maxSteps, maxWeights, maxValues = 1024, 18 << 20, 1 << 19

// ErrDiverged is returned by Fit when the loss becomes NaN or infinite.
var ErrDiverged = errors.New("the Conv-LSTM's loss is no longer finite")

// Options describe a network and its training.
type Options struct {
	// Each input row has the shape [Steps, Features], and a class in [0, Classes).
	Steps, Features, Classes int
	Blocks, Epochs           int
	Seed                     uint64
	// OnEpoch, if set, is called with the mean loss of each epoch.
	OnEpoch func(loss float64)
}

func (options Options) buildArchitecture() architecture {
	return architecture{
		blocks: options.Blocks, steps: options.Steps, features: options.Features, classes: options.Classes,
		filters: 64, units: 128, hiddenUnits: 128, dropout: 0.2,
	}
}

func (options Options) countWeights() int {
	return newLayout[float32](options.buildArchitecture()).output.endOffset()
}

// Validate returns an error if Steps is too small for Blocks, or if the network exceeds the size limits.
func (options Options) Validate() error {
	consumedSteps := (kernelSize - 1) * options.Blocks
	switch {
	case options.Steps <= consumedSteps:
		return fmt.Errorf("the Conv-LSTM needs more than %d steps, and there are %d", consumedSteps, options.Steps)
	case options.Steps > maxSteps || options.Steps*options.Features > maxValues || options.countWeights() > maxWeights:
		return fmt.Errorf("%d steps × %d features is too large for the Conv-LSTM", options.Steps, options.Features)
	}
	return nil
}

// Model is a trained network.
type Model struct {
	network *network[float32]
	// Inputs are standardized as (value - mean) × factor, with moments pooled over all training
	// values, so that the scale of the data does not saturate the gates.
	mean, factor float64
}

// Fit trains a new network on the rows of x.
func Fit(ctx context.Context, x dataset.Matrix, classes []int32, options Options) (*Model, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	mean, variance, err := dataset.ComputePooledMoments(ctx, x)
	if err != nil {
		return nil, err
	}
	random := work.NewRandom(options.Seed, "conv-lstm")
	tanh := newTanhActivation(kernel.VectorsOf(ctx))
	model := &Model{network: newNetwork(options.buildArchitecture(), tanh, random), mean: mean, factor: 1}
	if variance > 0 {
		model.factor = 1 / math.Sqrt(variance)
	}
	trainer := newTrainer(model.network, random)
	for epoch := range options.Epochs {
		loss, err := model.trainEpoch(ctx, trainer, x, classes, random.Perm(x.Rows()))
		if err != nil {
			return nil, err
		}
		if options.OnEpoch != nil {
			options.OnEpoch(loss)
		}
		work.ReportProgress(ctx, float64(epoch+1)/float64(options.Epochs))
	}
	return model, nil
}

func newTanhActivation(vectors kernel.Vectors) activation[float32] {
	return activation[float32]{vectors.Logistic().Apply, vectors.Tanh().Apply, vectors.ApplyTanhDerivative[float32]}
}

// trainEpoch trains on the rows of x in the given order, and returns the mean loss.
func (m *Model) trainEpoch(ctx context.Context, t *trainer[float32], x dataset.Matrix, classes []int32, order []int) (float64, error) {
	totalLoss := 0.0
	for batch := range slices.Chunk(order, batchSize) {
		batchClasses := make([]int32, len(batch))
		for i, row := range batch {
			batchClasses[i] = classes[row]
		}
		loss, err := t.trainBatch(ctx, batchClasses, func(i int, dst []float32) { m.loadSample(x, batch[i], dst) })
		if err != nil {
			return 0, err
		}
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return 0, ErrDiverged
		}
		totalLoss += loss * float64(len(batch))
	}
	return totalLoss / float64(len(order)), nil
}

// loadSample writes row of x, standardized, to dst.
func (m *Model) loadSample(x dataset.Matrix, row int, dst []float32) {
	const maxSegmentLength = 256
	buffer := make([]float64, min(maxSegmentLength, len(dst)))
	for from := 0; from < len(dst); from += len(buffer) {
		for j, value := range x.RowSegment(row, from, buffer[:min(len(buffer), len(dst)-from)]) {
			dst[from+j] = float32((value - m.mean) * m.factor)
		}
	}
}

// Predict returns the most probable class of each row of x.
func (m *Model) Predict(ctx context.Context, x dataset.Matrix) ([]int32, error) {
	const chunkSize = batchSize / 2
	predicted := make([]int32, x.Rows())
	workspaces := make([]*workspace[float32], work.ThreadCount(ctx))
	err := work.ParallelFor(ctx, (x.Rows()+chunkSize-1)/chunkSize, func(ctx context.Context, worker, chunk int) error {
		if workspaces[worker] == nil {
			workspaces[worker] = newWorkspace(m.network, chunkSize, nil)
		}
		w := workspaces[worker]
		classes := predicted[chunk*chunkSize : min((chunk+1)*chunkSize, x.Rows())]
		for i := range classes {
			m.loadSample(x, chunk*chunkSize+i, w.getInput(i))
		}
		err := w.forward(ctx, len(classes))
		for i := range classes {
			logits := w.logits.Row(i)
			classes[i] = int32(max(0, slices.Index(logits, slices.Max(logits))))
		}
		return err
	})
	return predicted, err
}
