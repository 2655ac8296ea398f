package kernel

// DistanceBatchSize is the number of rows whose distances are computed per call. Each sum must be
// accumulated in column order to be bit-identical to a scalar loop, so instruction-level
// parallelism comes only from processing several rows.
//
// The explicit float64(x*y) conversions in this file prevent fused multiply-add.
const DistanceBatchSize = 4

// SquaredDistances returns the squared Euclidean distance from query to each of rows. Meanwhile it
// may prefetch nextRows.
func (k Vectors) SquaredDistances[T Element](query []float64, rows, nextRows *[DistanceBatchSize][]T) [DistanceBatchSize]float64 {
	r0, r1, r2, r3 := rows[0][:len(query)], rows[1][:len(query)], rows[2][:len(query)], rows[3][:len(query)]
	var sums [1][DistanceBatchSize]float64
	if k.useAVX2 {
		switch rows := any(rows).(type) {
		case *[DistanceBatchSize][]uint8:
			squaredDistancesBytesAVX2(&sums, query, rows, any(nextRows).(*[DistanceBatchSize][]uint8))
		case *[DistanceBatchSize][]float32:
			squaredDistancesFloat32AVX2(&sums, query, rows, any(nextRows).(*[DistanceBatchSize][]float32))
		case *[DistanceBatchSize][]float64:
			squaredDistancesFloat64AVX2(&sums, query, rows, any(nextRows).(*[DistanceBatchSize][]float64))
		}
	}
	s0, s1, s2, s3 := sums[0][0], sums[0][1], sums[0][2], sums[0][3]
	for j := k.vectorizedLength(len(query)); j < len(query); j++ {
		x := query[j]
		d0, d1, d2, d3 := float64(r0[j])-x, float64(r1[j])-x, float64(r2[j])-x, float64(r3[j])-x
		s0, s1, s2, s3 = s0+float64(d0*d0), s1+float64(d1*d1), s2+float64(d2*d2), s3+float64(d3*d3)
	}
	return [DistanceBatchSize]float64{s0, s1, s2, s3}
}

// DotsAndSquaredNorms returns each row's dot product with query, and its squared norm. Meanwhile
// it may prefetch nextRows.
func (k Vectors) DotsAndSquaredNorms[T Element](query []float64, rows, nextRows *[DistanceBatchSize][]T) (dots, squaredNorms [DistanceBatchSize]float64) {
	r0, r1, r2, r3 := rows[0][:len(query)], rows[1][:len(query)], rows[2][:len(query)], rows[3][:len(query)]
	var sums [2][DistanceBatchSize]float64
	if k.useAVX2 {
		switch rows := any(rows).(type) {
		case *[DistanceBatchSize][]uint8:
			dotsAndSquaredNormsBytesAVX2(&sums, query, rows, any(nextRows).(*[DistanceBatchSize][]uint8))
		case *[DistanceBatchSize][]float32:
			dotsAndSquaredNormsFloat32AVX2(&sums, query, rows, any(nextRows).(*[DistanceBatchSize][]float32))
		case *[DistanceBatchSize][]float64:
			dotsAndSquaredNormsFloat64AVX2(&sums, query, rows, any(nextRows).(*[DistanceBatchSize][]float64))
		}
	}
	d0, d1, d2, d3 := sums[0][0], sums[0][1], sums[0][2], sums[0][3]
	s0, s1, s2, s3 := sums[1][0], sums[1][1], sums[1][2], sums[1][3]
	for j := k.vectorizedLength(len(query)); j < len(query); j++ {
		x, y0, y1, y2, y3 := query[j], float64(r0[j]), float64(r1[j]), float64(r2[j]), float64(r3[j])
		d0, d1, d2, d3 = d0+float64(x*y0), d1+float64(x*y1), d2+float64(x*y2), d3+float64(x*y3)
		s0, s1, s2, s3 = s0+float64(y0*y0), s1+float64(y1*y1), s2+float64(y2*y2), s3+float64(y3*y3)
	}
	return [DistanceBatchSize]float64{d0, d1, d2, d3}, [DistanceBatchSize]float64{s0, s1, s2, s3}
}
