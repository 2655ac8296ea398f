package convlstm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"elbow/analysis/internal/kernel"
)

// workspace holds one worker's buffers for the forward and backward passes of a few samples.
type workspace[T kernel.Float] struct {
	*network[T]
	vectors kernel.Vectors
	// sampleCount is the number of samples in the current pass.
	sampleCount int
	// series[b] is the input of block b, and the last entry is the input of the dense layer. Each has
	// one sample per row, as [step, feature]. dSeries holds the gradients of the loss with respect to them.
	series, dSeries       []kernel.Dense[T]
	caches                []*blockCache[T]
	hiddenOutputs, logits kernel.Dense[T]
	dHiddenOutputs        kernel.Dense[T]
	// dDenseInputsT is the transpose of the last entry of dSeries.
	dDenseInputsT kernel.Dense[T]
	// packedWeights holds the gate weights of the current block, packed for repeated products.
	packedWeights kernel.Packed[T]

	// dropoutSource generates the dropout masks. It and gradient are nil for inference.
	dropoutSource *rand.PCG
	gradient      []T
	// err is the first error of a matrix product. Once it is set, multiply is a no-op.
	err error
}

func newWorkspace[T kernel.Float](n *network[T], sampleCount int, dropoutSource *rand.PCG) *workspace[T] {
	w := &workspace[T]{
		network: n, dropoutSource: dropoutSource,
		series:         []kernel.Dense[T]{newInputMatrix[T](sampleCount, n.steps*n.features)},
		dSeries:        make([]kernel.Dense[T], 1),
		hiddenOutputs:  newInputMatrix[T](sampleCount, n.hiddenUnits),
		dHiddenOutputs: kernel.NewDense[T](sampleCount, n.hiddenUnits, nil),
		logits:         kernel.NewDense[T](sampleCount, n.classes, nil),
	}
	if dropoutSource != nil {
		w.gradient = make([]T, len(n.weights))
		w.dDenseInputsT = kernel.NewDense[T](n.dense.inputs, sampleCount, nil)
	}
	for _, b := range n.blockLayers {
		w.caches = append(w.caches, newBlockCache[T](n.architecture, b, sampleCount))
		w.series = append(w.series, newInputMatrix[T](sampleCount, b.steps*n.units))
		w.dSeries = append(w.dSeries, kernel.NewDense[T](sampleCount, b.steps*n.units, nil))
	}
	return w
}

// getInput returns the input buffer of sample i, which the caller fills before forward.
func (w *workspace[T]) getInput(i int) []T { return w.series[0].Row(i)[:w.steps*w.features] }

// forward computes the logits of the first sampleCount samples.
func (w *workspace[T]) forward(ctx context.Context, sampleCount int) error {
	w.sampleCount = sampleCount
	w.vectors, w.err = kernel.VectorsOf(ctx), nil
	for b, cache := range w.caches {
		w.sampleDropoutMask(cache.convMask[:sampleCount*cache.steps*w.filters])
		w.sampleDropoutMask(cache.outputMask[:sampleCount*cache.steps*w.units])
		w.forwardConvolution(ctx, cache, w.series[b])
		w.forwardLSTM(ctx, cache, w.series[b+1])
	}
	w.forwardLayer(ctx, w.dense, w.series[w.blocks].SliceRows(0, sampleCount), w.hiddenOutputs)
	for i, value := range w.hiddenOutputs.Data {
		w.hiddenOutputs.Data[i] = max(value, 0)
	}
	w.forwardLayer(ctx, w.output, w.hiddenOutputs.SliceRows(0, sampleCount), w.logits)
	return w.err
}

// backward returns the sum of the samples' cross-entropies divided by batchLength, and writes the
// gradient of that loss to w.gradient, except for the dense layer. Call it after forward.
func (w *workspace[T]) backward(ctx context.Context, classes []int32, batchLength int) (loss float64, err error) {
	for i, class := range classes {
		loss += computeCrossEntropy(w.logits.Row(i), int(class), 1/float64(batchLength))
	}
	w.computeWeightGradient(ctx, w.output, w.hiddenOutputs.SliceRows(0, w.sampleCount), w.logits)
	w.computeInputGradient(ctx, w.output, w.logits.SliceRows(0, w.sampleCount), w.dHiddenOutputs)
	for i := range w.sampleCount {
		for j, value := range w.hiddenOutputs.Row(i)[:w.hiddenUnits] {
			if value == 0 {
				w.dHiddenOutputs.Row(i)[j] = 0
			}
		}
	}
	w.computeDenseInputGradient(ctx)
	for b, cache := range slices.Backward(w.caches) {
		w.backwardBlock(ctx, cache, w.dSeries[b+1])
		if b > 0 {
			w.computeBlockInputGradient(ctx, cache, w.dSeries[b])
		}
	}
	return loss, w.err
}

// computeCrossEntropy returns weight times the softmax cross-entropy of logits for class. It
// overwrites logits with the gradient of that loss.
func computeCrossEntropy[T kernel.Float](logits []T, class int, weight float64) float64 {
	maxLogit := slices.Max(logits)
	sum := 0.0
	for _, value := range logits {
		sum += math.Exp(float64(value - maxLogit))
	}
	loss := math.Log(sum) - float64(logits[class]-maxLogit)
	for j, value := range logits {
		gradient := math.Exp(float64(value-maxLogit)) / sum
		if j == class {
			gradient--
		}
		logits[j] = T(weight * gradient)
	}
	return weight * loss
}

// sampleDropoutMask sets each element of mask to 0 with probability w.dropout, and to
// 1/(1 - w.dropout) otherwise. For inference it sets every element to 1.
func (w *workspace[T]) sampleDropoutMask(mask []T) {
	if w.dropoutSource == nil {
		for i := range mask {
			mask[i] = 1
		}
		return
	}
	threshold := int32(math.Round(w.dropout * (1 << 16)))
	var randomWords [256]uint64
	for chunk := range slices.Chunk(mask, len(randomWords)*kernel.DrawsPerWord) {
		for i := range kernel.CeilDiv(len(chunk), kernel.DrawsPerWord) {
			randomWords[i] = w.dropoutSource.Uint64()
		}
		w.vectors.FillDropoutMask(chunk, randomWords[:], threshold, T(1/(1-w.dropout)))
	}
}

// The three matrix products of a layer follow. The first matrix argument determines the row count.

// forwardLayer writes the product of inputs and the weights of l to outputs.
func (w *workspace[T]) forwardLayer(ctx context.Context, l layer, inputs, outputs kernel.Dense[T]) {
	w.multiply(ctx, inputs, l.viewMatrix(w.weights), outputs.SliceRows(0, inputs.Rows).SliceCols(0, l.outputs))
}

// computeWeightGradient writes the gradient with respect to the weights of l to w.gradient.
func (w *workspace[T]) computeWeightGradient(ctx context.Context, l layer, inputs, dOutputs kernel.Dense[T]) {
	w.multiply(ctx, inputs.T(), dOutputs.SliceRows(0, inputs.Rows).SliceCols(0, l.outputs), l.viewMatrix(w.gradient))
}

// computeDenseWeightGradient writes the rows of the dense layer's gradient that start at firstRow to
// dst. Call it after backward. It does not modify w, so calls may be concurrent.
func (w *workspace[T]) computeDenseWeightGradient(ctx context.Context, firstRow int, dst kernel.Dense[T]) error {
	inputs := w.series[w.blocks].SliceCols(firstRow, firstRow+dst.Rows).SliceRows(0, w.sampleCount)
	return kernel.Gemm(ctx, 1, inputs.T(), w.dHiddenOutputs.SliceRows(0, w.sampleCount), 0, dst)
}

// computeInputGradient writes the gradient with respect to the inputs of l to dInputs.
func (w *workspace[T]) computeInputGradient(ctx context.Context, l layer, dOutputs, dInputs kernel.Dense[T]) {
	weights := l.viewMatrix(w.weights).SliceRows(0, l.inputs)
	w.multiply(ctx, dOutputs.SliceCols(0, l.outputs), weights.T(), dInputs.SliceRows(0, dOutputs.Rows).SliceCols(0, l.inputs))
}

// computeDenseInputGradient is computeInputGradient for the dense layer. Its weight matrix is much
// larger than the batch, so it computes the transposed product, which reads the weights in place.
func (w *workspace[T]) computeDenseInputGradient(ctx context.Context) {
	transposed := w.dDenseInputsT.SliceCols(0, w.sampleCount)
	w.multiply(ctx, w.dense.viewMatrix(w.weights).SliceRows(0, w.dense.inputs), w.dHiddenOutputs.SliceRows(0, w.sampleCount).T(), transposed)
	const blockRows = 128 // of transposed, which stay in the L1 cache
	for start := 0; start < transposed.Rows; start += blockRows {
		block := transposed.Data[start*transposed.Stride:]
		for i := range w.sampleCount {
			dSeries := w.dSeries[w.blocks].Row(i)[start:min(start+blockRows, transposed.Rows)]
			for j := range dSeries {
				dSeries[j] = block[j*transposed.Stride+i]
			}
		}
	}
}

func (w *workspace[T]) multiply(ctx context.Context, a, b, c kernel.Dense[T]) {
	if w.err == nil {
		w.err = kernel.Gemm(ctx, 1, a, b, 0, c)
	}
}
