package layout

import (
	"context"
	"math/rand/v2"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// partitionSize is the mean number of rows in a partition.
const partitionSize = 256

// partitionIndex is an inverted file: k-means partitions the rows, and a query scans only the
// partitions with the nearest centroids.
//
// The last column of each matrix is minus half the squared norm of the other columns. With a 1 in
// the last column of a query, their dot product is a score that increases as their distance decreases.
type partitionIndex struct {
	rows, centroids kernel.Dense[float32]
	// members has the row indices of each partition, and blocks a copy of those rows.
	members [][]int32
	blocks  []kernel.Dense[float32]
	// partitionByRow inverts members.
	partitionByRow []int32
}

// newPartitionIndex indexes rows, and overwrites their last column.
func newPartitionIndex(ctx context.Context, rows kernel.Dense[float32], random *rand.Rand) (*partitionIndex, error) {
	const iterationCount, trainingRowsPerPartition = 5, 48
	storeNorms(rows)
	shuffled := dataset.IndexRange(0, rows.Rows)
	if err := work.Shuffle(ctx, random, shuffled); err != nil {
		return nil, err
	}
	partitionCount := kernel.CeilDiv(rows.Rows, partitionSize)
	index := &partitionIndex{rows: rows, centroids: gatherRows(rows, shuffled[:partitionCount], nil)}
	for range iterationCount {
		if err := index.assignRows(ctx, shuffled[:min(rows.Rows, partitionCount*trainingRowsPerPartition)]); err != nil {
			return nil, err
		}
		index.updateCentroids()
	}
	if err := index.assignRows(ctx, dataset.IndexRange(0, rows.Rows)); err != nil {
		return nil, err
	}
	for _, members := range index.members {
		index.blocks = append(index.blocks, gatherRows(rows, members, nil))
	}
	return index, nil
}

func storeNorms(matrix kernel.Dense[float32]) {
	last := matrix.Cols - 1
	for i := range matrix.Rows {
		row := matrix.Row(i)
		row[last] = 0
		for _, value := range row[:last] {
			row[last] -= value * value / 2
		}
	}
}

// gatherRows copies the rows of matrix at indices to buffer, which it resizes.
func gatherRows(matrix kernel.Dense[float32], indices []int32, buffer []float32) kernel.Dense[float32] {
	gathered := kernel.NewDense(len(indices), matrix.Cols, kernel.Resize(buffer, len(indices)*matrix.Cols))
	for i, index := range indices {
		copy(gathered.Row(i), matrix.Row(int(index)))
	}
	return gathered
}

// scorer holds one goroutine's buffers for computeScores.
type scorer struct{ queries, scores []float32 }

// computeScores returns the score of each row of targets for each of queryRows. The result is valid until the next call.
func (s *scorer) computeScores(ctx context.Context, rows kernel.Dense[float32], queryRows []int32, targets kernel.Dense[float32]) (kernel.Dense[float32], error) {
	queries := gatherRows(rows, queryRows, s.queries)
	for i := range queries.Rows {
		queries.Row(i)[queries.Cols-1] = 1
	}
	s.queries, s.scores = queries.Data, kernel.Resize(s.scores, queries.Rows*targets.Rows)
	scores := kernel.NewDense(queries.Rows, targets.Rows, s.scores)
	return scores, kernel.Gemm(ctx, 1, queries, targets.T(), 0, scores)
}

// assignRows replaces the members of each partition by those of rowIndices that are nearest to its centroid.
func (p *partitionIndex) assignRows(ctx context.Context, rowIndices []int32) error {
	p.partitionByRow = kernel.Resize(p.partitionByRow, p.rows.Rows)
	err := forEachChunk(ctx, len(rowIndices), func(ctx context.Context, start, end int) error {
		scores, err := new(scorer).computeScores(ctx, p.rows, rowIndices[start:end], p.centroids)
		for i, row := range rowIndices[start:end] {
			p.partitionByRow[row] = findMaxIndex(scores.Row(i))
		}
		return err
	})
	if err != nil {
		return err
	}
	p.members = make([][]int32, p.centroids.Rows)
	for _, row := range rowIndices {
		p.members[p.partitionByRow[row]] = append(p.members[p.partitionByRow[row]], row)
	}
	return nil
}

func findMaxIndex(values []float32) int32 {
	maxIndex, maxValue := 0, values[0]
	for i, value := range values {
		if value > maxValue {
			maxIndex, maxValue = i, value
		}
	}
	return int32(maxIndex)
}

func (p *partitionIndex) updateCentroids() {
	for partition, members := range p.members {
		if len(members) == 0 {
			continue
		}
		centroid := p.centroids.Row(partition)
		clear(centroid)
		for _, row := range members {
			for j, value := range p.rows.Row(int(row)) {
				centroid[j] += value / float32(len(members))
			}
		}
	}
	storeNorms(p.centroids)
}

// search returns count distinct rows for each of queryRows: the nearest among probeCount partitions.
func (p *partitionIndex) search(ctx context.Context, queryRows []int32, count, probeCount int) ([][]int32, error) {
	const batchSize = 1024
	// Queries of one partition scan nearly the same partitions, so they are batched together.
	order := dataset.IndexRange(0, len(queryRows))
	slices.SortFunc(order, func(a, b int32) int { return int(p.partitionByRow[queryRows[a]] - p.partitionByRow[queryRows[b]]) })
	batches := slices.Collect(slices.Chunk(order, batchSize))
	candidates := make([][]int32, len(queryRows))
	scorers := make([]scorer, work.ThreadCount(ctx))
	return candidates, work.ParallelForWithProgress(ctx, len(batches), func(ctx context.Context, worker, i int) error {
		heaps, err := p.searchBatch(ctx, &scorers[worker], dataset.Gather(queryRows, batches[i]), count, probeCount)
		for j, heap := range heaps {
			candidates[batches[i][j]] = heap.listIndices()
		}
		return err
	})
}

func (p *partitionIndex) searchBatch(ctx context.Context, s *scorer, queryRows []int32, count, probeCount int) ([]scoreHeap, error) {
	centroidScores, err := s.computeScores(ctx, p.rows, queryRows, p.centroids)
	if err != nil {
		return nil, err
	}
	// Each query scans its own partition first, so that its heap rejects most later rows.
	ownQueries, otherQueries := make([][]int32, p.centroids.Rows), make([][]int32, p.centroids.Rows)
	partitions := dataset.IndexRange(0, p.centroids.Rows)
	heaps := make([]scoreHeap, len(queryRows))
	for query, row := range queryRows {
		heaps[query] = newScoreHeap(count)
		own := p.partitionByRow[row]
		ownQueries[own] = append(ownQueries[own], int32(query))
		probes := newScoreHeap(min(probeCount, len(partitions)))
		probes.insertAll(partitions, centroidScores.Row(query))
		for _, partition := range probes.listIndices() {
			if partition != own {
				otherQueries[partition] = append(otherQueries[partition], int32(query))
			}
		}
	}
	for _, queriesByPartition := range [][][]int32{ownQueries, otherQueries} {
		for partition, queries := range queriesByPartition {
			if err := p.scanPartition(ctx, s, partition, dataset.Gather(queryRows, queries), dataset.Gather(heaps, queries)); err != nil {
				return nil, err
			}
		}
	}
	return heaps, nil
}

func (p *partitionIndex) scanPartition(ctx context.Context, s *scorer, partition int, queryRows []int32, heaps []scoreHeap) error {
	const maxTileRows = 2 * partitionSize
	members := p.members[partition]
	for start := 0; start < len(members) && len(queryRows) > 0; start += maxTileRows {
		end := min(start+maxTileRows, len(members))
		scores, err := s.computeScores(ctx, p.rows, queryRows, p.blocks[partition].SliceRows(start, end))
		if err != nil {
			return err
		}
		for query, heap := range heaps {
			heap.insertAll(members[start:end], scores.Row(query))
		}
		work.Yield(ctx)
	}
	return nil
}
