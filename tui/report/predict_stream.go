package report

import (
	"context"
	"io"
	"slices"

	"elbow/tui/app"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/sample"
)

// predictionJSON is one row of the CSV file, and one element of the JSON list.
type predictionJSON struct {
	Row  int    `json:"row"`
	Name string `json:"name"`
	// Prediction is the name of a class, or the number of a regression.
	Prediction      any     `json:"prediction"`
	VoteShare       float64 `json:"vote_share"`
	NearestDistance float64 `json:"nearest_distance"`
}

// predictSummaryJSON has the keys of elbow predict that follow the predictions.
type predictSummaryJSON struct {
	tunedModelJSON
	Source        app.SourceKind `json:"source"`
	FittedRows    int            `json:"fitted_rows"`
	PredictedRows int            `json:"predicted_rows"`
}

// PredictionSinks are the destinations of a stream of predictions, by format.
type PredictionSinks struct {
	CSV, JSON []io.Writer
}

// Add adds w as a sink, and reports whether format is one that lists every prediction.
func (s *PredictionSinks) Add(w io.Writer, format export.Format) bool {
	switch format {
	case export.CSV:
		s.CSV = append(s.CSV, w)
	case export.JSON:
		s.JSON = append(s.JSON, w)
	default:
		return false
	}
	return true
}

// Write predicts every row once, and writes each batch to all sinks before it reads the next.
func (p Predictions) Write(ctx context.Context, sinks PredictionSinks) (*app.PredictionSummary, error) {
	jsonWriter := export.NewJSONListWriter(io.MultiWriter(sinks.JSON...), "predictions")
	isFirstBatch := true
	summary, err := p.Model.StreamPredictions(ctx, p.Source, func(batch app.PredictedBatch) error {
		records := p.listRecords(batch)
		if len(sinks.CSV) > 0 {
			if err := exportRecords(records).WriteCSVPart(io.MultiWriter(sinks.CSV...), isFirstBatch); err != nil {
				return err
			}
		}
		isFirstBatch = false
		if len(sinks.JSON) > 0 {
			return jsonWriter.Append(records)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	document := predictSummaryJSON{
		tunedModelJSON: newTunedModelJSON(p.Model.Tuning), Source: p.Source.Kind, FittedRows: p.Model.TrainRowCount(), PredictedRows: summary.RowCount,
	}
	document.Notes = append(document.Notes, option.FormatDiagnostics(summary.ListDiagnostics())...)
	document.Decisions = slices.Concat(document.Decisions, summary.Decisions)
	return summary, jsonWriter.Close(document)
}

func (p Predictions) listRecords(batch app.PredictedBatch) []predictionJSON {
	classes, isRegression := p.Model.Tuning.Input.Labels.Classes, p.isRegression()
	records := make([]predictionJSON, len(batch.Estimates))
	for i, estimate := range batch.Estimates {
		records[i] = predictionJSON{
			Row: batch.Rows.SourceRow(i), Name: sample.GetName(batch.Rows, i), VoteShare: estimate.VoteShare, NearestDistance: estimate.NearestDistance,
		}
		if isRegression {
			records[i].Prediction = estimate.Value
		} else {
			records[i].Prediction = classes[estimate.Class]
		}
	}
	return records
}

func exportRecords(records []predictionJSON) export.Table {
	return export.Table{Columns: []string{"row", "name", "prediction", "vote_share", "nearest_distance"}, RowCount: len(records), Row: func(i int) []any {
		record := records[i]
		return []any{record.Row, record.Name, record.Prediction, record.VoteShare, record.NearestDistance}
	}}
}

// Attachment saves every prediction as CSV.
func (p Predictions) Attachment() *Attachment {
	return &Attachment{
		Name: "predictions", Description: "the prediction for every row", Format: export.CSV,
		Write: func(ctx context.Context, w io.Writer) error {
			_, err := p.Write(ctx, PredictionSinks{CSV: []io.Writer{w}})
			return err
		},
	}
}
