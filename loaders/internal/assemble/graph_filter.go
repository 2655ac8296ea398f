package assemble

import (
	"errors"
	"fmt"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
)

// sampleGraphs applies Options.MaxRows to graphs that have all been read.
func (l Loader) sampleGraphs(d *dataset.Dataset) *dataset.Dataset {
	selection := frame.SampleRows(0, d.Len(), l.Options)
	if selection.RowCount() == d.Len() {
		return d
	}
	reportSample(d, selection.RowCount(), d.Len())
	return d.Select(selection.SourceRows)
}

// filterGraphs applies the size filters and writes the load report. failures are the unreadable files.
func (l Loader) filterGraphs(d *dataset.Dataset, failures []dataset.Rejection) (*dataset.Dataset, error) {
	opt := l.Options
	report := &dataset.LoadReport{Found: d.Len() + len(failures), Failed: len(failures), Rejected: failures}
	var kept []int32
	for i, g := range d.Graphs {
		var stats dataset.GraphStats
		if opt.MinEdges > 0 || opt.MinWeight != 0 {
			stats = g.ComputeStats()
		}
		var reason string
		switch {
		case opt.Nodes > 0 && g.NodeCount() != opt.Nodes:
			report.WrongSize++
			reason = fmt.Sprintf("it has %d nodes, not %d (--nodes)", g.NodeCount(), opt.Nodes)
		case stats.EdgeCount < opt.MinEdges:
			report.TooSmall++
			reason = fmt.Sprintf("it has %d edges, under %d (--min-edges)", stats.EdgeCount, opt.MinEdges)
		case stats.TotalWeight < opt.MinWeight:
			report.TooSmall++
			reason = fmt.Sprintf("its total weight is %g, under %g (--min-weight)", stats.TotalWeight, opt.MinWeight)
		default:
			kept = append(kept, int32(i))
			continue
		}
		report.Rejected = append(report.Rejected, dataset.Rejection{File: g.Name, Reason: reason})
	}
	report.Remaining = len(kept)
	switch {
	case report.Found == 0:
		return nil, errors.New("no file in it is a graph")
	case report.Remaining == 0:
		return nil, fmt.Errorf("no graph remains of %d found (%d failed, %d of the wrong size, %d too small); %s: %s",
			report.Found, report.Failed, report.WrongSize, report.TooSmall, report.Rejected[0].File, report.Rejected[0].Reason)
	case report.Remaining < d.Len():
		d = d.Select(kept)
	}
	d.LoadInfo.Report = report
	return d, nil
}
