package kernel

import "math"

// Precision is the number of bits per quantized value.
type Precision int

// The supported precisions.
const (
	Int8  Precision = 8
	Int16 Precision = 16
)

// ComputeSizeBytes returns the size of rows × cols values of precision p.
func (p Precision) ComputeSizeBytes(rows, cols int) int { return rows * cols * int(p) / 8 }

// quantizationParams pairs an integer micro-kernel with the value ranges for which its accumulators
// cannot overflow.
type quantizationParams struct {
	tiler[int32]
	precision                  Precision
	maxRowValue, maxQueryValue float64 // maximum magnitude of a quantized value
	// bias is added to row values to make them unsigned. A bias word that precedes each query
	// segment cancels its contribution.
	bias int32
	// segmentLength is the number of values per call of a micro-kernel with 16-bit accumulators,
	// and 0 for other micro-kernels. Each 16-bit half of a word has its own accumulator.
	segmentLength int
	// throughput is the approximate number of multiply-adds per cycle.
	throughput float64
}

func newInt16Params(t tiler[int32], throughput float64) quantizationParams {
	return quantizationParams{tiler: t, precision: Int16, maxRowValue: math.MaxInt16, maxQueryValue: math.MaxInt16, throughput: throughput}
}

func newInt8Params(t tiler[int32], throughput float64) quantizationParams {
	return quantizationParams{tiler: t, precision: Int8, maxRowValue: math.MaxInt8, maxQueryValue: math.MaxInt8, bias: 128, throughput: throughput}
}

// with16BitAccumulators adapts p to VPMADDUBSW, which saturates unless 2 × 255 × maxQueryValue fits
// in an int16.
func (p quantizationParams) with16BitAccumulators() quantizationParams {
	p.segmentLength = 128
	p.maxQueryValue = 64
	return p
}

func (k *kernelSet) selectParams(precision Precision) *quantizationParams {
	if precision == Int8 {
		return &k.int8Params
	}
	return &k.int16Params
}

func (p *quantizationParams) valuesPerWord() int { return 32 / int(p.precision) }

// biasWordCount returns the number of bias words that precede each query segment.
func (p *quantizationParams) biasWordCount() int {
	if p.precision == Int8 {
		return 1
	}
	return 0
}

// zeroThreshold is the magnitude below which a vector is quantized to zeros. It is far above the
// magnitude at which squares underflow in float32.
const zeroThreshold = 0x1p-50

// quantize rounds values to integer multiples of scale and writes the integers, of magnitude at
// most maxValue, to dst. len(values) must be a multiple of blockLength. norm is an upper bound on
// the norm of the vector before and after rounding, and errorNorm on the norm of the rounding
// error.
//
// Partial sums may wrap around, but final sums are in range: the values that share an accumulator
// have a norm of at most the square root of its maximum, which bounds their dot product by the
// Cauchy-Schwarz inequality.
func (p *quantizationParams) quantize(kernels *kernelSet, dst []int16, values []float32, maxValue float64) (scale, norm, errorNorm float64) {
	segmentLength := len(values)
	maxNorm := math.Sqrt(math.MaxInt32) - math.Sqrt(float64(len(values)))/2
	if p.segmentLength > 0 {
		segmentLength = p.segmentLength
		maxNorm = math.Sqrt(math.MaxInt16) - math.Sqrt(float64(p.segmentLength/2))/2
	}
	var maxAbs, maxAccumulatorSum float32
	for start := 0; start < len(values); start += segmentLength {
		segmentMaxAbs, lowSum, highSum := kernels.computeRangeStats(values[start:min(start+segmentLength, len(values))])
		maxAbs = max(maxAbs, segmentMaxAbs)
		maxAccumulatorSum = max(maxAccumulatorSum, lowSum, highSum)
		norm += float64(lowSum + highSum)
	}
	if p.segmentLength == 0 {
		maxAccumulatorSum = float32(norm)
	}
	margin := 1 + float64(len(values)+16)*0x1p-23 // covers the rounding error of float32 sums
	norm = math.Sqrt(norm*margin) + zeroThreshold
	if maxAbs < zeroThreshold {
		clear(dst)
		return 0, norm, norm
	}
	factor := float32(min(maxValue/float64(maxAbs), maxNorm/math.Sqrt(float64(maxAccumulatorSum)*margin)))
	scale = 1 / float64(factor)
	errorNorm = scale*math.Sqrt(float64(kernels.roundToInt16(dst, values, factor))*margin) + norm*0x1p-22
	return scale, norm + errorNorm, errorNorm
}

// computeRangeStatsGo returns the maximum magnitude of values, and the sums of squares of the
// values at indices 0 and 1 modulo 4 (lowSum) and 2 and 3 modulo 4 (highSum). Those are the low and
// high halves of a packed word.
func computeRangeStatsGo(values []float32) (maxAbs, lowSum, highSum float32) {
	var maxAbsBits uint32
	for ; len(values) >= 4; values = values[4:] {
		for _, v := range values[:4] {
			maxAbsBits = max(maxAbsBits, math.Float32bits(v)<<1)
		}
		lowSum += values[0]*values[0] + values[1]*values[1]
		highSum += values[2]*values[2] + values[3]*values[3]
	}
	return math.Float32frombits(maxAbsBits >> 1), lowSum, highSum
}

// roundToInt16Go writes values × factor, rounded to nearest even, to dst. It returns the sum of the
// squared rounding errors.
func roundToInt16Go(dst []int16, values []float32, factor float32) (squaredError float32) {
	for j, v := range values {
		v = float32(v * factor)
		rounded := float32(math.RoundToEven(float64(v)))
		dst[j] = int16(rounded)
		squaredError += (v - rounded) * (v - rounded)
	}
	return squaredError
}

// packWords adds bias to each value of quantized and packs the results into every stride-th word of
// dst.
func (p *quantizationParams) packWords(dst []int32, stride int, quantized []int16, bias int32) {
	if p.precision == Int16 {
		for offset := 0; len(quantized) >= 2; offset, quantized = offset+stride, quantized[2:] {
			dst[offset] = int32(uint16(quantized[0])) | int32(quantized[1])<<16
		}
		return
	}
	signBits := int32(uint32(bias) * 0x01010101) // adding 128 to a byte inverts its most significant bit
	for offset := 0; len(quantized) >= 4; offset, quantized = offset+stride, quantized[4:] {
		dst[offset] = signBits ^ (int32(uint8(quantized[0])) | int32(uint8(quantized[1]))<<8 | int32(uint8(quantized[2]))<<16 | int32(quantized[3])<<24)
	}
}

// computeBiasWord returns the initial accumulator value that cancels the row bias for one segment
// of a quantized query.
func (p *quantizationParams) computeBiasWord(quantized []int16) int32 {
	var lowSum, highSum int32
	for ; len(quantized) >= 4; quantized = quantized[4:] {
		lowSum -= p.bias * int32(quantized[0]+quantized[1])
		highSum -= p.bias * int32(quantized[2]+quantized[3])
	}
	if p.segmentLength == 0 {
		return lowSum + highSum
	}
	return int32(uint16(lowSum)) | highSum<<16
}
