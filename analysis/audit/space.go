package audit

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

const (
	// neighborCount is the number of neighbors that are found for each row.
	neighborCount = 30
	// radiusNeighborCount is the number of nearest neighbors that measure the density around a row.
	radiusNeighborCount = 10
)

// space holds the preprocessed points of each part.
type space struct {
	parts   []neighbors.Points
	options neighbors.Options
	seed    uint64
}

func newSpace(parts []neighbors.Points, setup knn.Setup, seed uint64) *space {
	return &space{parts: parts, options: neighbors.Options{Metric: setup.Metric, Window: setup.Window}, seed: seed}
}

// findOriginals returns, for each row, the first row that has the same features.
func (s *space) findOriginals(ctx context.Context) ([]int32, error) {
	matrices := make([]dataset.Matrix, len(s.parts))
	for i, part := range s.parts {
		matrices[i] = part.X
	}
	firstRows, inverseIndices, err := dataset.FindDistinctRows(ctx, matrices...)
	if err != nil {
		return nil, err
	}
	if len(firstRows) == 1 {
		return nil, diagnostic.New("all %d rows have identical features, so no row is nearer to one than to another", len(inverseIndices))
	}
	return dataset.Gather(firstRows, inverseIndices), nil
}

// shard has some rows of one part, and their index.
type shard struct {
	rows []int32
	// offset is the row of the first point of part.
	offset int32
	part   neighbors.Points
	index  *neighbors.Index
}

func (s shard) selectPoints(rows, groupIDs []int32) neighbors.Points {
	indices := make([]int32, len(rows))
	for i, row := range rows {
		indices[i] = row - s.offset
	}
	points := s.part.Select(indices)
	points.Groups = dataset.Gather(groupIDs, rows)
	return points
}

// buildShards indexes rows in a random order, so that the order of a file breaks no distance tie.
func (s *space) buildShards(ctx context.Context, rows, groupIDs []int32) ([]shard, error) {
	var shards []shard
	offset := int32(0)
	for _, part := range s.parts {
		current := shard{offset: offset, part: part}
		offset += int32(part.X.Rows())
		current.rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return row < current.offset || row >= offset })
		if len(current.rows) == 0 {
			continue
		}
		err := work.Shuffle(ctx, work.NewRandom(s.seed, "tie order"), current.rows)
		if err != nil {
			return nil, err
		}
		if current.index, err = neighbors.NewIndex(work.WithoutProgress(ctx), current.selectPoints(current.rows, groupIDs), s.options); err != nil {
			return nil, err
		}
		shards = append(shards, current)
	}
	return shards, nil
}

// neighbor is an entry of a row's neighbor list.
type neighbor struct {
	row      int32
	distance float64
}

// visitNeighbors calls visit with the k nearest of rows for each of rows, excluding those with its
// entry of groupIDs. visit must not retain the list.
func (s *space) visitNeighbors(ctx context.Context, rows, groupIDs []int32, k int, visit func(row int32, list []neighbor)) error {
	const maxBatchEntries, minBatchSize = 1 << 17, 256
	shards, err := s.buildShards(ctx, rows, groupIDs)
	if err != nil {
		return err
	}
	visitedCount := 0
	lists := make([]*neighbors.Lists, len(shards))
	var merged []neighbor
	for _, queryShard := range shards {
		for batch := range slices.Chunk(slices.Sorted(slices.Values(queryShard.rows)), max(minBatchSize, maxBatchEntries/k)) {
			batchCtx := work.WithItemRange(ctx, "", visitedCount, visitedCount+len(batch), len(rows))
			visitedCount += len(batch)
			for i, indexed := range shards {
				lists[i], err = indexed.index.Search(work.WithSubtask(batchCtx, i, len(shards)), queryShard.selectPoints(batch, groupIDs), min(k, len(indexed.rows)))
				if err != nil {
					return err
				}
			}
			for query, row := range batch {
				merged = mergeLists(merged[:0], shards, lists, query)
				visit(row, merged[:min(k, len(merged))])
			}
		}
	}
	return nil
}

// mergeLists appends to dst the neighbors of query in every shard, nearest first.
func mergeLists(dst []neighbor, shards []shard, lists []*neighbors.Lists, query int) []neighbor {
	for i, list := range lists {
		indices, distances := list.Neighbors(query)
		for rank, index := range indices {
			dst = append(dst, neighbor{shards[i].rows[index], distances[rank]})
		}
	}
	sortByDistance(dst)
	return dst
}

// findNeighbors returns the neighbors of rows among rows, outside each one's entry of groupIDs.
func (s *space) findNeighbors(ctx context.Context, rows, groupIDs []int32) (*neighborTable, error) {
	table := newNeighborTable(len(groupIDs))
	return table, s.visitNeighbors(ctx, rows, groupIDs, neighborCount, table.setNeighbors)
}

// linearizeDistance returns a quantity that grows in proportion to a small displacement of a row.
// The cosine distance grows with its square.
func linearizeDistance(distance float64, metric neighbors.Metric) float64 {
	if metric == neighbors.Cosine {
		return math.Sqrt(max(distance, 0))
	}
	return distance
}
