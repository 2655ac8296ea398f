package neighbors

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/internal/kernel"
)

// dtwSearch is the search method for DTW. It processes rows in order of increasing lower bound, one
// panel of kernel.Lanes rows at a time, and abandons a panel early once every partial path in it
// exceeds the cutoff.
type dtwSearch struct{ dtwParams }

func (dtwSearch) batchSize() int { return 1 }

// dtwQuery is the search state of one query.
type dtwQuery struct {
	dtwParams
	*queryBatch
	series    []float64
	stepCount int
	envelopes map[int]envelope // keyed by the step count of a row

	panel, previousRow, currentRow []float64
}

func (s dtwSearch) search(ctx context.Context, b *queryBatch) error {
	const queryIndex = 0
	query := &dtwQuery{dtwParams: s.dtwParams, queryBatch: b, series: b.loadQuery(queryIndex), envelopes: map[int]envelope{}}
	query.stepCount = len(query.series) / query.channels
	b.keys = b.keys[:0]
	for row := range int32(b.rows.rowCount) {
		if b.isSameGroup(queryIndex, row) {
			continue
		}
		series := query.readRow(row)
		if !query.yielder.advance(ctx, len(series)) {
			return ctx.Err()
		}
		b.keys = append(b.keys, newBoundKey(roundDown(query.computeLowerBound(series)), row))
	}
	slices.Sort(b.keys)
	for pending := b.keys; len(pending) > 0 && ctx.Err() == nil; {
		cutoff := computeSquaredCutoff(b.heaps[queryIndex].maxDistance())
		if float64(pending[0].bound()) > cutoff {
			break
		}
		pending = pending[query.computePanelDistances(ctx, pending, cutoff):]
	}
	return ctx.Err()
}

// roundDown converts sum to a float32 that is smaller than sum by more than the rounding error of
// any summation order.
func roundDown(sum float64) float32 {
	if sum < 0x1p-100 {
		return 0
	}
	return float32(min(sum, 0x1p100) * (1 - 0x1p-20))
}

func (d *dtwQuery) readRow(row int32) []float64 { return d.rows.row(row, &d.rowBuffers[0]) }

// envelope holds, for each value of a row, the range of the query values it may be aligned with.
type envelope struct{ low, high []float64 }

// loadEnvelope returns the cached envelope for rows of stepCount steps. If the band is
// unconstrained or the lengths differ, the envelope has a single step, holding the range of the
// whole query, that applies to every step.
func (d *dtwQuery) loadEnvelope(stepCount int) envelope {
	if d.window == 0 || d.window >= stepCount || stepCount != d.stepCount {
		stepCount = 1
	}
	e, ok := d.envelopes[stepCount]
	if ok {
		return e
	}
	for j := range stepCount {
		start, end := d.bandRange(j, stepCount, d.stepCount)
		for channel := range d.channels {
			low, high := math.Inf(1), math.Inf(-1)
			for i := start; i < end; i++ {
				low, high = min(low, d.series[i*d.channels+channel]), max(high, d.series[i*d.channels+channel])
			}
			e.low = append(e.low, low)
			e.high = append(e.high, high)
		}
	}
	d.envelopes[stepCount] = e
	return e
}

// lowerBound returns a lower bound on the squared DTW distance to series. It combines LB_Kim for
// the first and last steps with LB_Keogh for the interior steps.
func (d *dtwQuery) computeLowerBound(series []float64) float64 {
	stepCount := len(series) / d.channels
	sum := squaredDistance(d.timeStep(d.series, 0), series, 1)
	if stepCount == 1 {
		return sum
	}
	sum += squaredDistance(d.timeStep(d.series, d.stepCount-1), d.timeStep(series, stepCount-1), 1)
	e := d.loadEnvelope(stepCount)
	offset := d.channels
	for _, v := range series[d.channels : len(series)-d.channels] {
		if offset == len(e.low) {
			offset = 0
		}
		difference := distanceToInterval(v, e.low[offset], e.high[offset])
		sum += difference * difference
		offset++
	}
	return sum
}

// computePanelDistances packs a prefix of pending into one panel, inserts those rows into the heap,
// and returns their count. Without a window, rows of different lengths can share a panel, because
// no cost matrix cell depends on a later column.
func (d *dtwQuery) computePanelDistances(ctx context.Context, pending []sortKey, cutoff float64) int {
	const lanes = kernel.Lanes
	var lengths []int
	d.panel = d.panel[:0]
	for lane, candidate := range pending[:min(lanes, len(pending))] {
		series := d.readRow(candidate.row())
		if d.window > 0 && lane > 0 && len(series) != lengths[0]*d.channels {
			break
		}
		lengths = append(lengths, len(series)/d.channels)
		d.panel = append(d.panel, make([]float64, max(lanes*len(series)-len(d.panel), 0))...)
		packLane(d.panel, lane, series)
	}
	if !d.fillCostMatrix(ctx, len(lengths), slices.Max(lengths), cutoff) {
		return len(lengths)
	}
	for lane, length := range lengths {
		row, sum := pending[lane].row(), d.previousRow[length*lanes+lane]
		if isWellScaled(sum) {
			d.insert(0, row, math.Sqrt(sum))
		} else if series := d.readRow(row); slices.Equal(d.series, series) {
			d.insert(0, row, 0)
		} else if sum <= cutoff {
			d.insert(0, row, d.distance(d.series, series))
		}
	}
	return len(lengths)
}

// fillCostMatrix is dtwParams.minPathCost for all lanes of the panel. It leaves the last row in
// d.previousRow. It returns false if all laneCount lanes exceed cutoff or ctx is canceled.
func (d *dtwQuery) fillCostMatrix(ctx context.Context, laneCount, stepCount int, cutoff float64) bool {
	const lanes = kernel.Lanes
	d.previousRow = kernel.Resize(d.previousRow, (stepCount+1)*lanes)
	d.currentRow = kernel.Resize(d.currentRow, (stepCount+1)*lanes)
	for offset := range d.previousRow {
		d.previousRow[offset], d.currentRow[offset] = math.Inf(1), math.Inf(1)
	}
	clear(d.previousRow[:lanes])
	rowMinima := new([lanes]float64)
	for i := range d.stepCount {
		start, end := d.bandRange(i, d.stepCount, stepCount)
		cells := d.currentRow[(start+1)*lanes : (end+1)*lanes]
		d.routines.ComputeDTWRow(cells, d.previousRow[start*lanes:], d.panel[start*d.channels*lanes:], d.timeStep(d.series, i), rowMinima)
		if i == 0 {
			copy(d.previousRow, d.currentRow[:lanes]) // a path can start only at cell (0, 0)
		}
		d.previousRow, d.currentRow = d.currentRow, d.previousRow
		anyWithinCutoff := slices.ContainsFunc(rowMinima[:laneCount], func(cost float64) bool { return cost <= cutoff })
		if !anyWithinCutoff || !d.yielder.advance(ctx, len(cells)*d.channels) {
			return false
		}
	}
	return true
}
