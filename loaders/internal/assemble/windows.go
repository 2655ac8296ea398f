package assemble

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// buildSeries assembles the rows of d, which are time steps, into series: one for each recording,
// or with Options.Steps one for each window of a recording. A series has the label, the group and
// the source row of its last step.
func (l Loader) buildSeries(ctx context.Context, d *unshapedDataset) (*dataset.Dataset, error) {
	if kind := l.Options.Kind; kind != "" && kind != dataset.Series {
		return nil, newKindError(kind, "time steps, as --steps or --sequence says")
	}
	recordings, err := splitRecordings(ctx, d)
	if err != nil {
		return nil, err
	}
	samples, layout := recordings, (*dataset.WindowLayout)(nil)
	if l.Options.Steps > 0 {
		if samples, layout = cutWindows(recordings, l.Options.Steps, max(1, l.Options.Stride)); samples == nil {
			longest := slices.MaxFunc(recordings, func(a, b []int32) int { return len(a) - len(b) })
			return nil, fmt.Errorf("--steps %d exceeds the %d rows of the longest recording", l.Options.Steps, len(longest))
		}
	}
	totalCount := len(samples)
	if kept := frame.SampleRows(0, totalCount, l.Options).SourceRows; kept != nil {
		samples, layout = dataset.Gather(samples, kept), layout.Select(kept)
	}
	lastRows := make([]int32, len(samples))
	for i, rows := range samples {
		lastRows[i] = rows[len(rows)-1]
	}
	d.Kind = dataset.Table
	series := d.Select(lastRows)
	series.Kind, series.Recording, series.Windows, series.IsEmbedding = dataset.Series, d.Dataset, layout, false
	series.Shape = dataset.Shape{Channels: d.X.Cols()}
	if len(samples) < totalCount {
		reportSample(series, len(samples), totalCount)
	}
	if series.Ragged, err = gatherSteps(ctx, d.X, samples); err != nil {
		return nil, err
	}
	if err := l.resampleSeries(series); err != nil {
		return nil, err
	}
	series.RowNames = nil
	if d.table != nil && d.table.Sequence != nil {
		for _, row := range lastRows {
			series.RowNames = append(series.RowNames, d.table.Sequence.Text(int(row)))
		}
	}
	return checkValues(ctx, series, l.Options.Missing)
}

// splitRecordings returns the rows of each recording in time order. The recordings are the values
// of the sequence column, else the groups, else the whole table.
func splitRecordings(ctx context.Context, d *unshapedDataset) (recordings [][]int32, err error) {
	keys := d.Groups
	if d.table != nil && d.table.Sequence != nil {
		if keys, err = d.table.ReadLabels(ctx, d.table.Sequence); err != nil {
			return nil, err
		}
	}
	recordings = [][]int32{dataset.IndexRange(0, d.X.Rows())}
	if keys != nil {
		recordings = make([][]int32, len(keys.Classes))
		for row, key := range keys.ClassIndices {
			if key == dataset.Unlabeled {
				return nil, fmt.Errorf("row %d has no %s, so its series is unknown", d.SourceRow(row), keys.Name)
			}
			recordings[key] = append(recordings[key], int32(row))
		}
		recordings = slices.DeleteFunc(recordings, func(rows []int32) bool { return len(rows) == 0 })
	}
	if d.table == nil || d.table.Time == nil {
		return recordings, nil
	}
	return recordings, sortByTime(ctx, d.table, recordings)
}

// sortByTime sorts the rows of each recording by table.Time, which must be present and distinct.
func sortByTime(ctx context.Context, table *infer.Table, recordings [][]int32) error {
	values, err := table.Time.ReadValues(ctx)
	if err != nil {
		return err
	}
	times := values.Numbers
	if row := slices.IndexFunc(times, math.IsNaN); row >= 0 || times == nil {
		row = max(row, 0)
		return fmt.Errorf("--time %s: %s on %s is not a number or a date", table.Time.Key, message.Quote(table.Time.Text(row)), table.Locate(row))
	}
	for _, rows := range recordings {
		slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(times[a], times[b]) })
		for i := 1; i < len(rows); i++ {
			if times[rows[i]] == times[rows[i-1]] {
				return fmt.Errorf("--time %s: %s and %s have the same time in one series; --sequence names the column that separates the series",
					table.Time.Key, table.Locate(int(rows[i-1])), table.Locate(int(rows[i])))
			}
		}
	}
	return nil
}

// cutWindows returns the rows of each complete window of each recording.
func cutWindows(recordings [][]int32, stepCount, stride int) (windows [][]int32, layout *dataset.WindowLayout) {
	layout = &dataset.WindowLayout{Length: stepCount}
	for id, rows := range recordings {
		for start := 0; start <= len(rows)-stepCount; start += min(stride, len(rows)) {
			windows = append(windows, rows[start:start+stepCount])
			layout.RecordingIDs = append(layout.RecordingIDs, int32(id))
			layout.Starts = append(layout.Starts, int32(start))
		}
	}
	return windows, layout
}

// gatherSteps returns, for each sample, its rows of x as [step, channel].
func gatherSteps(ctx context.Context, x dataset.Matrix, samples [][]int32) ([][]float64, error) {
	stepCount := 0
	for _, rows := range samples {
		stepCount += len(rows)
	}
	if err := source.CheckMemory(2 * 8 * float64(stepCount) * float64(x.Cols())); err != nil {
		return nil, fmt.Errorf("%w, or increase --stride", err)
	}
	series := make([][]float64, len(samples))
	return series, forEachRowBlock(ctx, 0, len(samples), stepCount/len(samples)*x.Cols(), func(from, to int) {
		for i := from; i < to; i++ {
			series[i] = make([]float64, len(samples[i])*x.Cols())
			for step, row := range samples[i] {
				x.Row(int(row), series[i][step*x.Cols():])
			}
		}
	})
}
