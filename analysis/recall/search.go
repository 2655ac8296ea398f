package recall

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// reducedSearch finds the nearest rows of each query in one precision, for every prefix of a
// reduction. It receives the rows a chunk at a time, in order, and retains only their indices.
// Among equal distances the earlier row is nearer.
type reducedSearch struct {
	problem   *searchProblem
	precision Precision
	dimCounts []int
	metric    neighbors.Metric
	encode    rowEncoder

	queries       matrix32
	packedQueries kernel.PrefixQueries
	// squaredNorms and thresholds are indexed by prefix and then by query.
	squaredNorms, thresholds [][]float32
	heapSize                 int
	heaps                    []candidate

	encodedBuffer []float32
	// usesBits selects kernel.BitBlock instead of kernel.PrefixBlock for blocks.
	usesBits bool
	blocks   []rowBlock
}

// rowBlock is a kernel.PrefixBlock or a kernel.BitBlock.
type rowBlock interface {
	Pack(ctx context.Context, rows matrix32, lengths []int)
	Scan(scratch *kernel.PrefixScratch, queries kernel.PrefixQueries, firstQuery int, thresholds [][]float32, visit kernel.PrefixVisitor)
}

// newReducedSearch returns the search of queries, the reduced queries of p, for the dimCounts of r.
func newReducedSearch(p *searchProblem, r *reduction, precision Precision, encode rowEncoder, queries matrix32) *reducedSearch {
	s := &reducedSearch{problem: p, precision: precision, dimCounts: r.dimCounts, metric: r.metric, encode: encode, heapSize: p.countCandidates()}
	if precision == Binary {
		s.metric, s.usesBits = neighbors.Euclidean, queries.Cols <= kernel.MaxPrefixBits
	}
	s.queries = queries
	if encode != nil {
		s.queries = kernel.NewDense[float32](queries.Rows, queries.Cols, nil)
		for i := range queries.Rows {
			encode(s.queries.Row(i), queries.Row(i))
		}
	}
	if s.usesBits {
		s.packedQueries = kernel.NewBitQueries(s.queries, s.dimCounts)
	} else {
		s.packedQueries = kernel.NewPrefixQueries(s.queries, s.dimCounts)
	}
	s.heaps = slices.Repeat([]candidate{noCandidate}, queries.Rows*len(s.dimCounts)*s.heapSize)
	origin := make([]float32, queries.Cols)
	for _, dimCount := range s.dimCounts {
		squaredNorms := make([]float32, queries.Rows)
		thresholds := slices.Repeat([]float32{float32(math.Inf(-1))}, kernel.RoundUp(queries.Rows, kernel.TileRows))
		for query := range squaredNorms {
			squaredNorms[query] = computeSquaredDistance(s.queries.Row(query)[:dimCount], origin)
			thresholds[query] = float32(math.Inf(1))
		}
		s.squaredNorms, s.thresholds = append(s.squaredNorms, squaredNorms), append(s.thresholds, thresholds)
	}
	return s
}

// countCandidates returns the number of rows that a reduced search passes to reranking.
func (p *searchProblem) countCandidates() int { return min(p.Rerank*p.K, p.RowCount) }

func (s *reducedSearch) getHeap(query, prefix int) candidateHeap {
	return s.heaps[(query*len(s.dimCounts)+prefix)*s.heapSize:][:s.heapSize]
}

// appendCandidates appends the rows that query has in any prefix.
func (s *reducedSearch) appendCandidates(rows []int32, query int) []int32 {
	for prefix := range s.dimCounts {
		for _, candidate := range s.getHeap(query, prefix) {
			if candidate != noCandidate {
				rows = append(rows, candidate.getRow())
			}
		}
	}
	return rows
}

// searchChunk searches reduced rows, the first of which has the index firstRow.
func (s *reducedSearch) searchChunk(ctx context.Context, reduced matrix32, firstRow int) error {
	const queriesPerTask = 8 * kernel.TileRows
	blockRows := kernel.ChoosePrefixBlockRows(Float32.CountBytes(reduced.Cols))
	if s.usesBits {
		blockRows = kernel.ChoosePrefixBlockRows(reduced.Cols)
	}
	encoded, err := s.packChunk(ctx, reduced, blockRows)
	if err != nil {
		return err
	}
	if s.metric != neighbors.Euclidean {
		return s.searchEachPrefix(work.WithoutProgress(ctx), encoded, firstRow)
	}
	return work.ParallelFor(ctx, kernel.CeilDiv(s.queries.Rows, queriesPerTask), func(ctx context.Context, _, task int) error {
		scanner := chunkScanner{reducedSearch: s, rows: encoded, firstRow: firstRow}
		visit := scanner.insertHits
		if s.usesBits {
			visit = scanner.insertBitHits
		}
		for i := 0; i*blockRows < encoded.Rows && ctx.Err() == nil; i++ {
			scanner.blockStart = i * blockRows
			for query := task * queriesPerTask; query < min((task+1)*queriesPerTask, s.queries.Rows); query += kernel.TileRows {
				s.blocks[i].Scan(&scanner.scratch, s.packedQueries, query, s.thresholds, visit)
			}
		}
		work.Yield(ctx)
		return nil
	})
}

// packChunk encodes reduced, fills s.blocks with blockRows rows each, and returns the encoded rows.
func (s *reducedSearch) packChunk(ctx context.Context, reduced matrix32, blockRows int) (matrix32, error) {
	encoded := reduced
	if s.encode != nil {
		s.encodedBuffer = kernel.Resize(s.encodedBuffer, len(reduced.Data))
		encoded.Data = s.encodedBuffer
	}
	blockCount := kernel.CeilDiv(reduced.Rows, blockRows)
	for len(s.blocks) < blockCount {
		if s.usesBits {
			s.blocks = append(s.blocks, new(kernel.BitBlock))
		} else {
			s.blocks = append(s.blocks, new(kernel.PrefixBlock))
		}
	}
	return encoded, work.ParallelFor(ctx, blockCount, func(ctx context.Context, _, block int) error {
		start, end := block*blockRows, min((block+1)*blockRows, reduced.Rows)
		for i := start; i < end && s.encode != nil; i++ {
			s.encode(encoded.Row(i), reduced.Row(i))
		}
		s.blocks[block].Pack(ctx, encoded.SliceRows(start, end), s.dimCounts)
		return nil
	})
}

// searchEachPrefix is the search of a chunk under a metric that is not a dot product.
func (s *reducedSearch) searchEachPrefix(ctx context.Context, encoded matrix32, firstRow int) error {
	for prefix, dimCount := range s.dimCounts {
		rows := neighbors.Points{X: dataset.NewMatrix(encoded.Rows, encoded.Cols, encoded.Data).TruncateColumns(dimCount)}
		if groups := s.problem.rows.Groups; groups != nil {
			rows.Groups = groups[firstRow:][:encoded.Rows]
		}
		index, err := neighbors.NewSearcher(ctx, rows, neighbors.Options{Metric: s.metric})
		if err != nil {
			return err
		}
		queries := dataset.NewMatrix(s.queries.Rows, s.queries.Cols, s.queries.Data).TruncateColumns(dimCount)
		lists, err := index.Search(ctx, neighbors.Points{X: queries, Groups: s.problem.queries.Groups}, s.heapSize)
		if err != nil {
			return err
		}
		for query := range lists.Len() {
			nearest, distances := lists.Neighbors(query)
			for rank, row := range nearest {
				s.getHeap(query, prefix).insert(newCandidate(float32(distances[rank]), firstRow+int(row)))
			}
		}
	}
	return nil
}
