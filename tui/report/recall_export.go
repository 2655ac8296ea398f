package report

import (
	"context"
	"io"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/recall"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/report/saved"
)

type recallJSON struct {
	Format    int              `json:"format"`
	K         int              `json:"k"`
	Metric    neighbors.Metric `json:"metric"`
	Target    float64          `json:"target"`
	Rerank    int              `json:"rerank"`
	Rows      int              `json:"rows"`
	Features  int              `json:"features"`
	Queries   int              `json:"queries"`
	Group     *string          `json:"group"`
	FullBytes int              `json:"full_bytes"`
	saved.FeatureStepsJSON
	Standardized bool  `json:"standardised"`
	Elbows       []int `json:"elbows"`
	// Suggested and SuggestedReranked are null if no cell reaches the target.
	Suggested         *recall.Cell       `json:"suggested"`
	SuggestedReranked *recall.Cell       `json:"suggested_reranked"`
	Cells             []recall.Cell      `json:"cells"`
	Notes             []string           `json:"notes"`
	Decisions         []dataset.Decision `json:"decisions"`
}

func newRecallJSON(r *app.Recall) recallJSON {
	suggest := func(isReranked bool) *recall.Cell {
		if cell, isReached := r.SuggestCell(isReranked); isReached {
			return &cell
		}
		return nil
	}
	return recallJSON{
		Format: export.JSONFormat, K: r.K, Metric: r.Metric, Target: r.Target, Rerank: r.Rerank,
		Rows: r.RowCount, Features: r.FeatureCount, Queries: r.QueryCount, Group: export.NilIfZero(r.Group), FullBytes: r.FullBytes,
		FeatureStepsJSON: saved.NewFeatureStepsJSON(r.FeatureSteps), Standardized: r.IsStandardized, Elbows: r.Elbows,
		Suggested: suggest(false), SuggestedReranked: suggest(true), Cells: r.Cells,
		Notes: option.FormatDiagnostics(r.Diagnostics), Decisions: r.Input.LoadInfo.Decisions,
	}
}

// RecallContent exports every cell, figure and the JSON document of elbow recall.
func RecallContent(r *app.Recall, figure chart.Widget) *export.Content {
	return &export.Content{
		Title: "Recall by size", Figure: figure,
		Document: func(w io.Writer) error { return export.WriteJSON(w, newRecallJSON(r)) },
		Table: func() export.Table {
			columns := []string{"method", "dims", "precision", "bytes", "recall", "reranked_recall"}
			return export.Table{Columns: columns, RowCount: len(r.Cells), Row: func(i int) []any {
				cell := r.Cells[i]
				return []any{string(cell.Method), cell.Dims, string(cell.Precision), cell.Bytes, cell.Recall, cell.RerankedRecall}
			}}
		},
	}
}

// RecallProjectionAttachment saves the fitted projection on dimCount components. It returns nil if r has none.
func RecallProjectionAttachment(r *app.Recall, dimCount int) *Attachment {
	projection := r.GetProjection(dimCount)
	if projection == nil {
		return nil
	}
	return &Attachment{
		Name: "projection", Description: "the mean and " + strconv.Itoa(projection.Components.Rows()) + " components", Format: export.NPZ,
		Write: func(_ context.Context, w io.Writer) error {
			return loaders.WriteArrays(w, listProjectionArrays(projection))
		},
	}
}

// listProjectionArrays returns the arrays of p, and those of the steps before it that apply.
func listProjectionArrays(p *recall.Projection) []loaders.NamedArray {
	arrays := []loaders.NamedArray{
		loaders.NewVectorArray("mean", p.Mean), loaders.NewMatrixArray("components", p.Components),
		loaders.NewVectorArray("minimum", p.Minima), loaders.NewVectorArray("maximum", p.Maxima),
	}
	var steps []string
	if p.Transform.IsExplicit() {
		steps = append(steps, string(p.Transform))
	}
	if p.Columns != nil {
		steps, arrays = append(steps, "select"), append(arrays, loaders.NewIndexArray("columns", p.Columns))
	}
	if scaling := p.Standardization; scaling != nil {
		steps = append(steps, "standardize")
		arrays = append(arrays, loaders.NewVectorArray("column_mean", scaling.Mean), loaders.NewVectorArray("column_factor", scaling.Factor))
	}
	if p.IsNormalized {
		steps = append(steps, "normalize")
	}
	return append(arrays, loaders.NewTextArray("steps", steps))
}
