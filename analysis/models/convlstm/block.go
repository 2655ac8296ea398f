package convlstm

import (
	"context"

	"elbow/analysis/internal/kernel"
)

// activation holds the nonlinearities of the LSTM: applyGate for the gates, and apply for the
// candidate and the cell. All functions operate in place.
type activation[T kernel.Float] struct {
	applyGate, apply func(values []T)
	// derivative replaces each output of apply by the derivative of apply at that point.
	derivative func(values []T)
}

// blockCache holds the activations of a block's forward pass for its backward pass. Its matrices
// have one row for each step of each sample, in step-major order, so that one step of all samples
// is one matrix product. A prefix d denotes the gradient of the loss with respect to a value.
type blockCache[T kernel.Float] struct {
	block
	// windows holds the kernelSize input steps of each convolution window.
	windows kernel.Dense[T]
	// state holds the LSTM input: the convolution output of a step, then the previous hidden state.
	state, dState kernel.Dense[T]
	// gateValues holds the four gates. The backward pass replaces them by the gradients with respect
	// to their pre-activations.
	gateValues kernel.Dense[T]
	// cell holds the cell state before a step, and activatedCell the activation of the state after it.
	cell, activatedCell kernel.Dense[T]
	// dCell has a row for each sample.
	dCell                kernel.Dense[T]
	convMask, outputMask []T
	derivatives          []T
}

func newBlockCache[T kernel.Float](arch architecture, b block, sampleCount int) *blockCache[T] {
	rows := b.steps * sampleCount
	return &blockCache[T]{
		block:         b,
		windows:       newInputMatrix[T](rows, b.conv.inputs),
		state:         newInputMatrix[T](rows+sampleCount, b.gates.inputs),
		dState:        kernel.NewDense[T](rows+sampleCount, b.gates.inputs, nil),
		gateValues:    kernel.NewDense[T](rows, 4*arch.units, nil),
		cell:          kernel.NewDense[T](rows+sampleCount, arch.units, nil),
		activatedCell: kernel.NewDense[T](rows, arch.units, nil),
		dCell:         kernel.NewDense[T](sampleCount, arch.units, nil),
		convMask:      make([]T, rows*arch.filters),
		outputMask:    make([]T, rows*arch.units),
		derivatives:   make([]T, 2*arch.units),
	}
}

// getInputWindow returns the convolution window of series for row of cache.
func (w *workspace[T]) getInputWindow(cache *blockCache[T], series kernel.Dense[T], row int) []T {
	return series.Row(row % w.sampleCount)[row/w.sampleCount*cache.features:][:cache.conv.inputs]
}

// getOutputStep returns the step of the block's output series that corresponds to a cache row.
func (w *workspace[T]) getOutputStep(series kernel.Dense[T], row int) []T {
	return series.Row(row % w.sampleCount)[row/w.sampleCount*w.units:][:w.units]
}

// forwardConvolution applies convolution, ReLU and dropout to series, and writes to cache.state.
func (w *workspace[T]) forwardConvolution(ctx context.Context, cache *blockCache[T], series kernel.Dense[T]) {
	rows := cache.steps * w.sampleCount
	for row := range rows {
		copy(cache.windows.Row(row), w.getInputWindow(cache, series, row))
	}
	w.forwardLayer(ctx, cache.conv, cache.windows.SliceRows(0, rows), cache.state)
	for row := range rows {
		w.vectors.ApplyMaskedReLU(cache.state.Row(row)[:w.filters], cache.convMask[row*w.filters:])
	}
}

// forwardLSTM runs the LSTM from a zero state and writes its outputs, after dropout, to series.
func (w *workspace[T]) forwardLSTM(ctx context.Context, cache *blockCache[T], series kernel.Dense[T]) {
	for row := range w.sampleCount {
		clear(cache.cell.Row(row))
		clear(cache.state.Row(row)[w.filters:][:w.units])
	}
	w.packedWeights.Pack(ctx, cache.gates.viewMatrix(w.weights))
	for firstRow := 0; firstRow < cache.steps*w.sampleCount && ctx.Err() == nil; firstRow += w.sampleCount {
		endRow := firstRow + w.sampleCount
		w.packedWeights.Multiply(cache.state.SliceRows(firstRow, endRow), cache.gateValues.SliceRows(firstRow, endRow))
		for row := firstRow; row < endRow; row++ {
			w.forwardCell(cache, row, w.getOutputStep(series, row))
		}
	}
}

// forwardCell computes one LSTM step for row of cache, and writes its output to droppedOutput.
func (w *workspace[T]) forwardCell(cache *blockCache[T], row int, droppedOutput []T) {
	units := len(droppedOutput)
	gates := cache.gateValues.Row(row)
	input, forget, candidate, output := gates[:units], gates[units:][:units], gates[2*units:][:units], gates[3*units:][:units]
	w.activation.applyGate(gates[:2*units])
	w.activation.apply(candidate)
	w.activation.applyGate(output)

	previousCell := cache.cell.Row(row)[:units]
	nextCell := cache.cell.Row(row + w.sampleCount)[:units]
	activatedCell := cache.activatedCell.Row(row)[:units]
	w.vectors.AddProducts(nextCell, forget, previousCell, input, candidate)
	copy(activatedCell, nextCell)
	w.activation.apply(activatedCell)
	nextHidden := cache.state.Row(row + w.sampleCount)[w.filters:][:units]
	w.vectors.Multiply(nextHidden, output, activatedCell)
	w.vectors.Multiply(droppedOutput, nextHidden, cache.outputMask[row*units:])
}

// backwardBlock backpropagates dSeries, the gradient of the block's output, through time. It
// computes the weight gradients of the LSTM and of the convolution.
func (w *workspace[T]) backwardBlock(ctx context.Context, cache *blockCache[T], dSeries kernel.Dense[T]) {
	rows := cache.steps * w.sampleCount
	clear(cache.dCell.Data)
	for row := rows; row < rows+w.sampleCount; row++ {
		clear(cache.dState.Row(row))
	}
	w.packedWeights.Pack(ctx, cache.gates.viewMatrix(w.weights).SliceRows(0, cache.gates.inputs).T())
	for firstRow := rows - w.sampleCount; firstRow >= 0 && ctx.Err() == nil; firstRow -= w.sampleCount {
		endRow := firstRow + w.sampleCount
		for row := firstRow; row < endRow; row++ {
			w.backwardCell(cache, row, w.getOutputStep(dSeries, row))
		}
		w.packedWeights.Multiply(cache.gateValues.SliceRows(firstRow, endRow), cache.dState.SliceRows(firstRow, endRow))
	}
	w.computeWeightGradient(ctx, cache.gates, cache.state.SliceRows(0, rows), cache.gateValues)
	for row := range rows {
		dFilters := cache.dState.Row(row)[:w.filters]
		w.vectors.Multiply(dFilters, dFilters, cache.convMask[row*w.filters:])
	}
	w.computeWeightGradient(ctx, cache.conv, cache.windows.SliceRows(0, rows), cache.dState)
}

// backwardCell backpropagates dDroppedOutput through the LSTM step at row of cache.
func (w *workspace[T]) backwardCell(cache *blockCache[T], row int, dDroppedOutput []T) {
	units := len(dDroppedOutput)
	gates := cache.gateValues.Row(row)
	input, forget, candidate, output := gates[:units], gates[units:][:units], gates[2*units:][:units], gates[3*units:][:units]
	previousCell := cache.cell.Row(row)[:units]
	activatedCell := cache.activatedCell.Row(row)[:units]
	candidateDerivative, cellDerivative := cache.derivatives[:units], cache.derivatives[units:][:units]
	copy(candidateDerivative, candidate)
	copy(cellDerivative, activatedCell)
	w.activation.derivative(cache.derivatives)

	dNextHidden := cache.dState.Row(row + w.sampleCount)[w.filters:][:units]
	mask := cache.outputMask[row*units:][:units]
	dCell := cache.dCell.Row(row % w.sampleCount)[:units]
	w.vectors.BackpropagateOutputGate(output, dCell, activatedCell, cellDerivative, dNextHidden, dDroppedOutput, mask)
	w.vectors.BackpropagateCellState(dCell, input, forget, candidate, previousCell, candidateDerivative)
}

// computeBlockInputGradient writes the gradient of the block's input to dSeries. Call it after backwardBlock.
func (w *workspace[T]) computeBlockInputGradient(ctx context.Context, cache *blockCache[T], dSeries kernel.Dense[T]) {
	rows := cache.steps * w.sampleCount
	w.computeInputGradient(ctx, cache.conv, cache.dState.SliceRows(0, rows), cache.windows)
	clear(dSeries.Data)
	for row := range rows {
		dWindow := w.getInputWindow(cache, dSeries, row)
		for j, gradient := range cache.windows.Row(row)[:len(dWindow)] {
			dWindow[j] += gradient
		}
	}
}
