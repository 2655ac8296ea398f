package report

import (
	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/tui/export"
	"elbow/tui/report/saved"
)

type infoJSON struct {
	Format       int                 `json:"format"`
	Name         string              `json:"name"`
	Kind         dataset.Kind        `json:"kind"`
	FileFormat   string              `json:"file_format"`
	Rows         int                 `json:"rows"`
	Features     int                 `json:"features"`
	Classes      int                 `json:"classes"`
	TestRows     int                 `json:"test_rows"`
	Label        *string             `json:"label"`
	LabelChoices []string            `json:"label_choices"`
	Group        *string             `json:"group"`
	Ignored      []string            `json:"ignored"`
	MissingCells int                 `json:"missing_cells"`
	Notes        []string            `json:"notes"`
	Report       *dataset.LoadReport `json:"report,omitzero"`
	Decisions    []dataset.Decision  `json:"decisions"`
	Columns      []columnJSON        `json:"columns"`
	Health       *saved.HealthJSON   `json:"health"`
}

type columnJSON struct {
	Name    string             `json:"name"`
	Type    dataset.ColumnType `json:"type"`
	Role    dataset.Role       `json:"role"`
	Missing int                `json:"missing"`
	// Distinct is null for a vector column.
	Distinct *int `json:"distinct"`
}

func newInfoJSON(data *dataset.Dataset, summaries []dataset.ColumnSummary, healthReport *health.Report) infoJSON {
	info := &data.LoadInfo
	document := infoJSON{
		Format: export.JSONFormat, Name: data.Name, Kind: data.Kind, FileFormat: info.Format,
		Rows: data.Len(), Features: data.X.Cols(),
		LabelChoices: info.LabelChoices, Ignored: info.Ignored, MissingCells: info.MissingCells,
		Notes: FormatLoadNotes(info), Report: info.Report, Decisions: info.Decisions,
		Columns: make([]columnJSON, len(summaries)), Health: saved.NewHealthJSON(healthReport),
	}
	for _, graph := range data.Graphs {
		document.Features = max(document.Features, graph.NodeCount())
	}
	if data.Labels != nil {
		document.Label = &data.Labels.Name
		document.Classes = len(data.Labels.Classes)
	}
	if data.Groups != nil {
		document.Group = &data.Groups.Name
	}
	if data.Test != nil {
		document.TestRows = data.Test.Len()
	}
	for i := range summaries {
		column := &data.Schema.Columns[i]
		document.Columns[i] = columnJSON{Name: column.Name, Type: column.Type, Role: column.Role, Missing: summaries[i].MissingCount}
		if column.Type != dataset.TypeVector {
			document.Columns[i].Distinct = &summaries[i].DistinctCount
		}
	}
	return document
}
