package assemble

import (
	"fmt"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
)

// ApplyOptions applies the options to a data set that was generated instead of read.
func (l Loader) ApplyOptions(d *dataset.Dataset) (*dataset.Dataset, error) {
	if kind := l.Options.Kind; l.reference == nil && kind != "" && kind != d.Kind {
		return nil, newKindError(kind, string(d.Kind))
	}
	if name := l.Options.RequestedColumn(); l.reference == nil && name != "" && name != d.Labels.Name {
		return nil, fmt.Errorf("it has no column %s; its label is %s", name, d.Labels.Name)
	}
	if err := l.checkOptionsApply(&parsedFile{Content: &format.Content{}}, d); err != nil {
		return nil, err
	}
	for part := d; part != nil; part = part.Test {
		if part.Kind != dataset.Graphs {
			part.Schema = newVectorSchema("", part.X.Cols())
		}
		if l.Options.Label == config.None {
			part.Labels = nil
		}
		attachColumn(part, dataset.RoleLabel, part.Labels)
	}
	d = l.sampleDataset(d)
	if d.Kind == dataset.Graphs {
		return l.filterGraphs(d, nil)
	}
	return d, nil
}

// sampleDataset applies Options.MaxRows to a data set that is already in memory.
func (l Loader) sampleDataset(d *dataset.Dataset) *dataset.Dataset {
	selection := frame.SampleRows(0, d.Len(), l.Options)
	if selection.RowCount() == d.Len() {
		return d
	}
	reportSample(d, selection.RowCount(), d.Len())
	sample := d.Select(selection.SourceRows)
	sample.Test = d.Test
	return sample
}
