package report

import (
	"elbow/analysis/dataset"
	"elbow/analysis/layout"
	"elbow/analysis/neighbors"
	"elbow/tui/app"
	"elbow/tui/export"
)

type mapJSON struct {
	Format int           `json:"format"`
	Name   string        `json:"name"`
	Method layout.Method `json:"method"`
	// Rows counts the points, which are a sample if TotalRows is larger.
	Rows            int              `json:"rows"`
	TotalRows       int              `json:"total_rows"`
	NeighborRecall  float64          `json:"neighbor_recall"`
	RecallNeighbors int              `json:"recall_neighbors"`
	RecallRows      int              `json:"recall_rows"`
	Metric          neighbors.Metric `json:"metric"`
	IsStandardized  bool             `json:"standardised"`
	Seed            uint64           `json:"seed"`
	Color           *string          `json:"color"`
	// The options of the other method are null.
	Neighbors      *int               `json:"neighbors"`
	MinDistance    *float64           `json:"min_dist"`
	Components     *[2]int            `json:"components"`
	VarianceShares *[2]float64        `json:"variance_shares"`
	Decisions      []dataset.Decision `json:"decisions"`
}

func newMapJSON(result *layout.Layout, colors *app.MapColors) mapJSON {
	space, options := result.Space, result.Options
	document := mapJSON{
		Format: export.JSONFormat, Name: space.Dataset.Name, Method: options.Method, Rows: space.Len(), TotalRows: space.TotalRowCount,
		NeighborRecall: result.Recall.Share, RecallNeighbors: result.Recall.NeighborCount, RecallRows: result.Recall.QueryCount,
		Metric: space.Metric, IsStandardized: space.Preprocessing.IsStandardized, Seed: space.Seed,
		Neighbors: export.NilIfZero(options.NeighborCount), Components: export.NilIfZero(options.Components),
		VarianceShares: export.NilIfZero(result.VarianceShares), Decisions: space.Dataset.LoadInfo.Decisions,
	}
	if options.MinDistance.IsSet {
		document.MinDistance = &options.MinDistance.Value
	}
	if colors.Coloring != nil {
		document.Color = &colors.Coloring.Name
	}
	return document
}
