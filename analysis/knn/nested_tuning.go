package knn

import "slices"

// maxRescoredQueries bounds the queries of all blocks together where each block is scored from the
// start, as a class average requires. Above it the folds are merged into fewer blocks.
const maxRescoredQueries = 200_000

// selectKPerBlock selects k for each block on the rows outside it. overall is the selection on lists.allRows.
func (s *kSelector) selectKPerBlock(overall kSelection) []kSelection {
	selections := make([]kSelection, s.lists.blockCount)
	switch {
	case s.lists.blockCount == 0 || s.lists.refitted != nil:
		for block := range selections {
			selections[block] = s.selectK(s.scoreTable(&s.lists.refitted[block]))
		}
	case s.voter.Scoring.IsClassAverage():
		affordableCount := maxRescoredQueries / max(1, len(s.lists.allRows.queries))
		selections = selections[:min(len(selections), max(mergedBlockCount, affordableCount))]
		for block := range selections {
			selections[block] = s.selectK(s.scoreTable(s.filterTable(block, len(selections))))
		}
	default:
		for block, sums := range s.excludeEachBlock(s.sumScores(&s.lists.allRows)) {
			selections[block] = overall
			if sums != nil {
				selections[block] = s.selectK(sums.estimateMeans())
			}
		}
	}
	return selections
}

// filterTable returns lists.allRows without the neighbors in block. The queries in block have empty lists.
func (s *kSelector) filterTable(block, blockCount int) *neighborTable {
	table := newNeighborTable(s.lists.allRows.queries, s.lists.allRows.stride)
	for i, query := range table.queries {
		if s.getBlock(query, blockCount) != block {
			start := i * table.stride
			rows, _ := s.appendOutsideBlock(table.rows[start:start], table.distances[start:start], i, block, blockCount)
			table.lengths[i] = int32(len(rows))
		}
	}
	return &table
}

// appendOutsideBlock appends the neighbors of query queryIndex of lists.allRows that are not in block.
func (s *kSelector) appendOutsideBlock(keptRows []int32, keptDistances []float64, queryIndex, block, blockCount int) ([]int32, []float64) {
	rows, distances := s.lists.allRows.getNeighbors(queryIndex)
	for rank, row := range rows {
		if s.getBlock(row, blockCount) != block {
			keptRows = append(keptRows, row)
			keptDistances = append(keptDistances, distances[rank])
		}
	}
	return keptRows, keptDistances
}

// excludeEachBlock returns total without the rows of each block, or nil where that equals total.
// A query affects only the sums of its own block and of its neighbors' blocks, so the cost is
// independent of the block count.
func (s *kSelector) excludeEachBlock(total *scoreSums) []*scoreSums {
	blockCount, table := s.lists.blockCount, &s.lists.allRows
	sumsByBlock := make([]*scoreSums, blockCount)
	replaceScores := func(block int, oldScores, newScores []float64) {
		if sumsByBlock[block] == nil {
			sumsByBlock[block] = total.clone()
		}
		sumsByBlock[block].addQuery(-1, oldScores)
		sumsByBlock[block].addQuery(1, newScores)
	}
	var oldScores, keptDistances []float64
	var keptRows []int32
	var visitedBlocks []int
	for i, query := range table.queries {
		rows, distances := table.getNeighbors(i)
		if len(rows) == 0 {
			continue
		}
		oldScores = append(oldScores[:0], s.scoreQuery(query, rows, distances)...)
		queryBlock := s.getBlock(query, blockCount)
		replaceScores(queryBlock, oldScores, nil)
		visitedBlocks = append(visitedBlocks[:0], queryBlock)
		for _, row := range rows[:min(len(rows), s.setup.MaxK)] {
			block := s.getBlock(row, blockCount)
			if slices.Contains(visitedBlocks, block) {
				continue
			}
			visitedBlocks = append(visitedBlocks, block)
			keptRows, keptDistances = s.appendOutsideBlock(keptRows[:0], keptDistances[:0], i, block, blockCount)
			if newScores := s.scoreQuery(query, keptRows, keptDistances); !slices.Equal(oldScores, newScores) {
				replaceScores(block, oldScores, newScores)
			}
		}
	}
	return sumsByBlock
}
