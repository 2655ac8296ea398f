package neighbors

import (
	"math"

	"elbow/analysis/internal/kernel"
)

const distanceBatchSize = kernel.DistanceBatchSize

// computeExactDistances computes the Euclidean or cosine distance from a query to each of rows,
// bit-identical to Distance, and inserts the rows into the query's heap.
func (b *queryBatch) computeExactDistances(queryIndex int, rows []sortKey) {
	source := &b.rows
	for _, candidate := range rows[:min(distanceBatchSize, len(rows))] {
		source.prefetch(b.routines, candidate.row())
	}
	switch {
	case source.byteRow != nil && b.queries.byteRow != nil:
		b.computeByteDistances(queryIndex, rows)
	case source.byteRow != nil:
		b.computeStoredDistances(queryIndex, rows, source.byteRow)
	case source.float32Row != nil:
		b.computeStoredDistances(queryIndex, rows, source.float32Row)
	case source.float64Row != nil:
		b.computeStoredDistances(queryIndex, rows, source.float64Row)
	default:
		query := b.prepareQuery(queryIndex)
		for ; len(rows) > 0; rows = rows[min(distanceBatchSize, len(rows)):] {
			var values [distanceBatchSize][]float64
			for i := range values {
				values[i] = source.row(rows[min(i, len(rows)-1)].row(), &b.rowBuffers[i])
			}
			b.computeDistanceBatch(query, rows, &values, &values)
		}
	}
}

// computeByteDistances is computeExactDistances for uint8 rows and queries. It uses integer
// arithmetic, so the summation order does not affect the result.
func (b *queryBatch) computeByteDistances(queryIndex int, rows []sortKey) {
	query := b.queries.byteRow(int(b.firstQuery) + queryIndex)
	var querySquaredNorm int64
	if b.options.Metric == Cosine {
		b.zeros = kernel.Resize(b.zeros, len(query))
		querySquaredNorm = b.routines.SquaredDistance(query, b.zeros)
	}
	// A separate loop lets the cache misses of the row lookups overlap.
	b.byteRows = b.byteRows[:0]
	for _, candidate := range rows {
		b.byteRows = append(b.byteRows, b.rows.byteRow(int(candidate.row())))
	}
	defer clear(b.byteRows) // a pooled scratch must not retain the data
	cutoff := computeSquaredCutoff(b.heaps[queryIndex].maxDistance())
	for i, row := range b.byteRows {
		if ahead := i + distanceBatchSize; ahead < len(rows) {
			b.routines.Prefetch(b.byteRows[ahead])
		}
		squaredDist := b.routines.SquaredDistance(query, row)
		if b.options.Metric == Cosine {
			squaredNorm := b.routines.SquaredDistance(row, b.zeros)
			dot := (querySquaredNorm + squaredNorm - squaredDist) / 2
			b.insert(queryIndex, rows[i].row(), cosineFromDotProducts(float64(dot), float64(querySquaredNorm), float64(squaredNorm)))
		} else if float64(squaredDist) <= cutoff {
			b.insert(queryIndex, rows[i].row(), math.Sqrt(float64(squaredDist)))
		}
	}
}

// computeStoredDistances is computeExactDistances for rows that readRow returns in their storage
// type.
func (b *queryBatch) computeStoredDistances[T kernel.Element](queryIndex int, rows []sortKey, readRow func(int) []T) {
	query := b.prepareQuery(queryIndex)
	// Looking up many rows in a separate loop lets the cache misses of the lookups overlap.
	const lookupCount = 16 * distanceBatchSize
	var values [lookupCount + distanceBatchSize][]T
	for ; len(rows) > 0; rows = rows[min(lookupCount, len(rows)):] {
		count := min(lookupCount, len(rows))
		for i := range kernel.RoundUp(count, distanceBatchSize) + distanceBatchSize {
			values[i] = readRow(int(rows[min(i, len(rows)-1)].row()))
		}
		for i := 0; i < count; i += distanceBatchSize {
			b.computeDistanceBatch(query, rows[i:], (*[distanceBatchSize][]T)(values[i:]), (*[distanceBatchSize][]T)(values[i+distanceBatchSize:]))
		}
	}
}

// preparedQuery holds the index and the float64 values of a query. squaredNorm is its squared norm
// under Cosine, and 1 otherwise.
type preparedQuery struct {
	queryIndex  int
	values      []float64
	squaredNorm float64
}

func (b *queryBatch) prepareQuery(queryIndex int) preparedQuery {
	query := preparedQuery{queryIndex, b.loadQuery(queryIndex), 1}
	if b.options.Metric == Cosine {
		_, query.squaredNorm, _ = computeDotProducts(query.values, query.values, 1, 1)
	}
	return query
}

// computeDistanceBatch processes the first distanceBatchSize entries of rows, whose data is in
// values, and prefetches nextValues.
func (b *queryBatch) computeDistanceBatch[T kernel.Element](query preparedQuery, rows []sortKey, values, nextValues *[distanceBatchSize][]T) {
	var dots, sumsOfSquares [distanceBatchSize]float64
	if b.options.Metric == Cosine {
		dots, sumsOfSquares = b.vectors.DotsAndSquaredNorms(query.values, values, nextValues)
	} else {
		sumsOfSquares = b.vectors.SquaredDistances(query.values, values, nextValues)
	}
	for i, candidate := range rows[:min(distanceBatchSize, len(rows))] {
		switch {
		case !isWellScaled(sumsOfSquares[i]) || !isWellScaled(query.squaredNorm):
			b.insert(query.queryIndex, candidate.row(), Distance(query.values, b.rows.row(candidate.row(), &b.rowBuffers[i]), 0, b.options))
		case b.options.Metric == Cosine:
			b.insert(query.queryIndex, candidate.row(), cosineFromDotProducts(dots[i], query.squaredNorm, sumsOfSquares[i]))
		default:
			b.insert(query.queryIndex, candidate.row(), math.Sqrt(sumsOfSquares[i]))
		}
	}
}
