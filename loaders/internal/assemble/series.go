package assemble

import (
	"math"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// trimPadding reads rows that end in missing cells as series of unequal length.
func (l Loader) trimPadding(d *dataset.Dataset) error {
	width, lastStep, paddedCount := d.X.Cols(), make([]float64, d.Shape.Channels), 0
	for i := range d.X.Rows() {
		if math.IsNaN(d.X.RowSegment(i, width-len(lastStep), lastStep)[0]) {
			paddedCount++
		}
	}
	if paddedCount == 0 || d.Ragged != nil {
		return nil
	}
	if err := source.CheckMemory(2 * 8 * float64(d.X.Rows()) * float64(width)); err != nil {
		return err
	}
	if d.Ragged = infer.TrimPadding(copyRows(d.X), d.Shape.Channels); d.Ragged == nil {
		return nil
	}
	return l.resampleSeries(d)
}

func copyRows(x dataset.Matrix) [][]float64 {
	rows := make([][]float64, x.Rows())
	for i := range rows {
		rows[i] = x.Row(i, make([]float64, x.Cols()))
	}
	return rows
}

// resampleSeries builds X from d.Ragged, which is kept only if the lengths differ.
func (l Loader) resampleSeries(d *dataset.Dataset) (err error) {
	channelCount := d.Shape.Channels
	if trimmed := infer.TrimPadding(d.Ragged, channelCount); trimmed != nil {
		d.Ragged = trimmed
	}
	minSteps, maxSteps := math.MaxInt, 0
	for _, values := range d.Ragged {
		minSteps, maxSteps = min(minSteps, len(values)/channelCount), max(maxSteps, len(values)/channelCount)
	}
	if minSteps < maxSteps {
		d.LoadInfo.Diagnostics.Addf("series have %d to %d steps: DTW uses them as they are, and everything else resamples them to %[2]d", minSteps, maxSteps)
	}
	// Series of unequal length have no column mean to impute.
	if minSteps < maxSteps && l.Options.Missing != config.MissingDrop {
		if count := interpolateMissing(d.Ragged, channelCount); count > 0 {
			d.LoadInfo.MissingCells += count
			d.LoadInfo.Diagnostics.Addf("%s: each is interpolated between the adjacent steps", message.Count(count, "missing cell"))
		}
	}
	d.Shape.Steps = maxSteps
	d.X, err = resample(d.Ragged, maxSteps, channelCount)
	mergeFeatureColumns(d)
	if minSteps == maxSteps {
		d.Ragged = nil
	}
	return err
}

// interpolateMissing fills the missing steps of each series linearly, and returns their number.
func interpolateMissing(series [][]float64, channelCount int) (filledCount int) {
	for _, values := range series {
		for channel := range channelCount {
			filledCount += interpolateChannel(values[channel:], channelCount)
		}
	}
	return filledCount
}

func interpolateChannel(values []float64, stride int) (filledCount int) {
	for start := 0; start < len(values); start += stride {
		end := start
		for end < len(values) && math.IsNaN(values[end]) {
			end += stride
		}
		var before, after float64
		switch {
		case end == start:
			continue
		case start > 0 && end < len(values):
			before, after = values[start-stride], values[end]
		case start > 0:
			before, after = values[start-stride], values[start-stride]
		case end < len(values):
			before, after = values[end], values[end]
		}
		for index := start; index < end; index += stride {
			values[index] = before + (after-before)*float64(index-start+stride)/float64(end-start+stride)
			filledCount++
		}
	}
	return filledCount
}

// resample interpolates each series, laid out as [step, channel], to stepCount steps.
func resample(series [][]float64, stepCount, channelCount int) (dataset.Matrix, error) {
	width := stepCount * channelCount
	resampled, err := allocateMatrix[float64](len(series), width)
	if err != nil {
		return dataset.Matrix{}, err
	}
	for i, values := range series {
		row, length := resampled[i*width:][:width], len(values)/channelCount
		if length == stepCount {
			copy(row, values)
			continue
		}
		for step := range stepCount {
			position, fraction := math.Modf(float64(step*(length-1)) / float64(max(1, stepCount-1)))
			before, after := values[int(position)*channelCount:], values[min(int(position)+1, length-1)*channelCount:]
			for channel := range channelCount {
				row[step*channelCount+channel] = before[channel] + fraction*(after[channel]-before[channel])
			}
		}
	}
	return dataset.NewMatrix(len(series), width, resampled), nil
}

// toRagged returns the series of d at their original lengths.
func toRagged(d *dataset.Dataset) [][]float64 {
	if d.Ragged != nil {
		return d.Ragged
	}
	series := copyRows(d.X)
	interpolateMissing(series, d.Shape.Channels)
	return series
}
