package convlstm

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/internal/kernel"
)

// kernelSize is the width of every convolution, in steps.
const kernelSize = 3

// architecture holds the dimensions and the dropout rate of a network.
type architecture struct {
	blocks, steps, features, classes int
	filters, units, hiddenUnits      int
	dropout                          float64
}

// layer is an affine map whose parameters start at offset in a flat vector of weights or gradients.
// Its matrix has one row for each input and a final row of biases, so inputs end in a column of ones.
type layer struct{ offset, inputs, outputs int }

func (l layer) endOffset() int { return l.offset + (l.inputs+1)*l.outputs }

func (l layer) viewMatrix[T kernel.Float](parameters []T) kernel.Dense[T] {
	return kernel.NewDense(l.inputs+1, l.outputs, parameters[l.offset:])
}

// block is a convolution followed by an LSTM.
type block struct {
	// features is the number of input features, and steps is the number of output steps.
	features, steps int
	conv            layer
	// gates maps the convolution output and the previous hidden state to the input, forget,
	// candidate and output gates.
	gates layer
}

// network is an architecture with its weights.
type network[T kernel.Float] struct {
	architecture
	blockLayers   []block
	dense, output layer
	weights       []T
	activation    activation[T]
}

// newLayout assigns the layer offsets in Keras's parameter order. It does not allocate the weights.
func newLayout[T kernel.Float](arch architecture) *network[T] {
	n := &network[T]{architecture: arch}
	var previous layer
	appendLayer := func(inputs, outputs int) layer {
		previous = layer{previous.endOffset(), inputs, outputs}
		return previous
	}
	steps, features := arch.steps, arch.features
	for range arch.blocks {
		steps -= kernelSize - 1
		conv := appendLayer(kernelSize*features, arch.filters)
		gates := appendLayer(arch.filters+arch.units, 4*arch.units)
		n.blockLayers = append(n.blockLayers, block{features: features, steps: steps, conv: conv, gates: gates})
		features = arch.units
	}
	n.dense = appendLayer(steps*features, arch.hiddenUnits)
	n.output = appendLayer(arch.hiddenUnits, arch.classes)
	return n
}

// newNetwork initializes the weights as Keras does: Glorot uniform kernels, orthogonal recurrent
// kernels, and biases of 0, except 1 for the forget gate.
func newNetwork[T kernel.Float](arch architecture, activations activation[T], random *rand.Rand) *network[T] {
	n := newLayout[T](arch)
	n.weights = make([]T, n.output.endOffset())
	n.activation = activations
	initializeGlorot := func(l layer, inputs, fanOut int) {
		limit := math.Sqrt(6 / float64(inputs+fanOut))
		for i := range inputs * l.outputs {
			n.weights[l.offset+i] = T(limit * (2*random.Float64() - 1))
		}
	}
	for _, b := range n.blockLayers {
		initializeGlorot(b.conv, b.conv.inputs, kernelSize*arch.filters)
		initializeGlorot(b.gates, arch.filters, b.gates.outputs)
		gates := b.gates.viewMatrix(n.weights)
		for i, values := range sampleOrthonormalRows(arch.units, gates.Cols, random) {
			for j, value := range values {
				gates.Row(arch.filters + i)[j] = T(value)
			}
		}
		for j := range arch.units {
			gates.Row(b.gates.inputs)[arch.units+j] = 1
		}
	}
	initializeGlorot(n.dense, n.dense.inputs, arch.hiddenUnits)
	initializeGlorot(n.output, arch.hiddenUnits, arch.classes)
	return n
}

// sampleOrthonormalRows applies Gram-Schmidt to count Gaussian vectors of the given length.
func sampleOrthonormalRows(count, length int, random *rand.Rand) [][]float64 {
	rows := make([][]float64, count)
	for i := range rows {
		row := make([]float64, length)
		for j := range row {
			row[j] = random.NormFloat64()
		}
		for _, previousRow := range rows[:i] {
			floats.AddScaled(row, -floats.Dot(row, previousRow), previousRow)
		}
		floats.Scale(1/floats.Norm(row, 2), row)
		rows[i] = row
	}
	return rows
}

// newInputMatrix allocates a rows × (inputs+1) matrix whose last column is 1, for the bias.
func newInputMatrix[T kernel.Float](rows, inputs int) kernel.Dense[T] {
	m := kernel.NewDense[T](rows, inputs+1, nil)
	for i := range rows {
		m.Row(i)[inputs] = 1
	}
	return m
}
