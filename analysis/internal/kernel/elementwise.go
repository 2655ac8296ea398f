package kernel

// The elementwise steps of the Conv-LSTM follow. Each takes the length from its first slice, and has
// an AVX2 routine for float32.

// float32VectorLength returns the number of values of type T, out of n, that an AVX2 routine
// processes. Go code processes the rest.
func (k Vectors) float32VectorLength[T Float](n int) int {
	if k.useAVX2 && sizeOf[T]() == sizeOf[float32]() {
		return roundDownToBlock(n)
	}
	return 0
}

// asFloat32 returns the first n of values, which must be of type float32.
func asFloat32[T Float](values []T, n int) []float32 { return viewAs[float32](values[:n]) }

// Multiply sets dst = a × b. dst may alias a or b.
func (k Vectors) Multiply[T Float](dst, a, b []T) {
	n := k.float32VectorLength[T](len(dst))
	if n > 0 {
		multiplyAVX2(asFloat32(dst, n), asFloat32(a, n), asFloat32(b, n))
	}
	for j := n; j < len(dst); j++ {
		dst[j] = a[j] * b[j]
	}
}

// AddProducts sets dst = a × b + c × d.
func (k Vectors) AddProducts[T Float](dst, a, b, c, d []T) {
	n := k.float32VectorLength[T](len(dst))
	if n > 0 {
		addProductsAVX2(asFloat32(dst, n), asFloat32(a, n), asFloat32(b, n), asFloat32(c, n), asFloat32(d, n))
	}
	for j := n; j < len(dst); j++ {
		dst[j] = a[j]*b[j] + c[j]*d[j]
	}
}

// ApplyTanhDerivative replaces each output of tanh by the derivative of tanh at that point.
func (k Vectors) ApplyTanhDerivative[T Float](values []T) {
	n := k.float32VectorLength[T](len(values))
	if n > 0 {
		tanhDerivativeAVX2(asFloat32(values, n))
	}
	for j := n; j < len(values); j++ {
		values[j] = 1 - values[j]*values[j]
	}
}

// ApplyMaskedReLU zeroes mask where values is not positive, and then multiplies values by mask. A
// dropout mask so becomes the derivative of ReLU and dropout combined.
func (k Vectors) ApplyMaskedReLU[T Float](values, mask []T) {
	n := k.float32VectorLength[T](len(values))
	if n > 0 {
		maskedReLUAVX2(asFloat32(values, n), asFloat32(mask, n))
	}
	for j := n; j < len(values); j++ {
		// A branch around the multiplication would be mispredicted half of the time.
		isPositive := 0
		if values[j] > 0 {
			isPositive = 1
		}
		mask[j] *= [2]T{0, 1}[isPositive]
		values[j] *= mask[j]
	}
}

// DrawsPerWord is the number of 16-bit random draws in a uint64.
const DrawsPerWord = 4

// FillDropoutMask sets mask[j] to 0 if draw j of randomWords is below threshold, and otherwise to
// scale. The draws of a word start at its least significant bits.
func (k Vectors) FillDropoutMask[T Float](mask []T, randomWords []uint64, threshold int32, scale T) {
	n := k.float32VectorLength[T](len(mask))
	if n > 0 {
		dropoutMaskAVX2(asFloat32(mask, n), viewAs[uint16](randomWords)[:n], threshold, float32(scale))
	}
	maskValues := [2]T{scale, 0}
	for j := uint(n); j < uint(len(mask)); j++ {
		draw := uint16(randomWords[j/DrawsPerWord] >> (j % DrawsPerWord * 16))
		mask[j] = maskValues[uint32(int32(draw)-threshold)>>31] // the sign bit is set below threshold
	}
}

// BackpropagateOutputGate backpropagates the gradient of an LSTM's hidden state, which is
// dNextHidden + dDroppedOutput × mask. It replaces output, the gate's values, by the gradient of
// their pre-activations, and adds that of the cell state to dCell.
func (k Vectors) BackpropagateOutputGate[T Float](output, dCell, activatedCell, cellDerivative, dNextHidden, dDroppedOutput, mask []T) {
	n := k.float32VectorLength[T](len(output))
	if n > 0 {
		backpropagateOutputGateAVX2(asFloat32(output, n), asFloat32(dCell, n), asFloat32(activatedCell, n),
			asFloat32(cellDerivative, n), asFloat32(dNextHidden, n), asFloat32(dDroppedOutput, n), asFloat32(mask, n))
	}
	for j := n; j < len(output); j++ {
		dActivatedCell := (dNextHidden[j] + dDroppedOutput[j]*mask[j]) * output[j]
		dCell[j] += dActivatedCell * cellDerivative[j]
		output[j] = dActivatedCell * activatedCell[j] * (1 - output[j])
	}
}

// BackpropagateCellState replaces dCell, the gradient of an LSTM's cell state, by that of the
// previous one, and input, forget and candidate by the gradients of their pre-activations.
func (k Vectors) BackpropagateCellState[T Float](dCell, input, forget, candidate, previousCell, candidateDerivative []T) {
	n := k.float32VectorLength[T](len(dCell))
	if n > 0 {
		backpropagateCellStateAVX2(asFloat32(dCell, n), asFloat32(input, n), asFloat32(forget, n),
			asFloat32(candidate, n), asFloat32(previousCell, n), asFloat32(candidateDerivative, n))
	}
	for j := n; j < len(dCell); j++ {
		dCandidate, dPreviousCell := dCell[j]*input[j], dCell[j]*forget[j]
		input[j] = dCandidate * candidate[j] * (1 - input[j])
		forget[j] = dPreviousCell * previousCell[j] * (1 - forget[j])
		candidate[j] = dCandidate * candidateDerivative[j]
		dCell[j] = dPreviousCell
	}
}
