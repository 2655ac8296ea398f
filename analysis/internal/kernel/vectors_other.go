//go:build !amd64

package kernel

// These stubs satisfy the compiler on architectures without AVX2, where Vectors never calls them.

const noAVX2 = "kernel: AVX2 routine called on another architecture"

func dotAVX2(_, _ []float64) float64                                         { panic(noAVX2) }
func axpyAVX2([]float64, float64, []float64)                                 { panic(noAVX2) }
func accumulateStatsAVX2(_, _, _, _ []float64)                               { panic(noAVX2) }
func centerBytesAVX2([]float64, []uint8, []float64, []float64, float64)      { panic(noAVX2) }
func centerFloat32AVX2([]float64, []float32, []float64, []float64, float64)  { panic(noAVX2) }
func centerFloat64AVX2(_, _, _, _ []float64, _ float64)                      { panic(noAVX2) }
func updateSymmetricRowsAVX2(_ []float64, _, _ int, _, _, _, _ []float64)    { panic(noAVX2) }
func multiplySparseRowsAVX2(_, _ []float64, _ []int, _ []int32, _ []float64) { panic(noAVX2) }
func findScoreAVX2(_, _ []float64, _ *[4]float64) int                        { panic(noAVX2) }
func accumulateByteStatsAVX2(_ []uint8, _, _, _, _ []int32)                  { panic(noAVX2) }
func updateDotsAVX2(_ []float64, _ int, _, _, _, _ []float64)                { panic(noAVX2) }
func updateSumAVX2(_ []float64, _ int, _, _, _, _ []float64)                 { panic(noAVX2) }

func scaledTanhAVX2([]float32, *tanhConstants)        { panic(noAVX2) }
func adamAVX2(_, _, _, _, _ []float32, _ *[5]float32) { panic(noAVX2) }
func scaledExpAVX2([]float64, float64, *[18]float64)  { panic(noAVX2) }

func multiplyAVX2(_, _, _ []float32)                            { panic(noAVX2) }
func addProductsAVX2(_, _, _, _, _ []float32)                   { panic(noAVX2) }
func tanhDerivativeAVX2([]float32)                              { panic(noAVX2) }
func maskedReLUAVX2(_, _ []float32)                             { panic(noAVX2) }
func dropoutMaskAVX2([]float32, []uint16, int32, float32)       { panic(noAVX2) }
func backpropagateOutputGateAVX2(_, _, _, _, _, _, _ []float32) { panic(noAVX2) }
func backpropagateCellStateAVX2(_, _, _, _, _, _ []float32)     { panic(noAVX2) }

func squaredDistancesBytesAVX2(_ *[1][DistanceBatchSize]float64, _ []float64, _, _ *[DistanceBatchSize][]uint8) {
	panic(noAVX2)
}
func squaredDistancesFloat32AVX2(_ *[1][DistanceBatchSize]float64, _ []float64, _, _ *[DistanceBatchSize][]float32) {
	panic(noAVX2)
}
func squaredDistancesFloat64AVX2(_ *[1][DistanceBatchSize]float64, _ []float64, _, _ *[DistanceBatchSize][]float64) {
	panic(noAVX2)
}
func dotsAndSquaredNormsBytesAVX2(_ *[2][DistanceBatchSize]float64, _ []float64, _, _ *[DistanceBatchSize][]uint8) {
	panic(noAVX2)
}
func dotsAndSquaredNormsFloat32AVX2(_ *[2][DistanceBatchSize]float64, _ []float64, _, _ *[DistanceBatchSize][]float32) {
	panic(noAVX2)
}
func dotsAndSquaredNormsFloat64AVX2(_ *[2][DistanceBatchSize]float64, _ []float64, _, _ *[DistanceBatchSize][]float64) {
	panic(noAVX2)
}
