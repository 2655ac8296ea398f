package report

import (
	"cmp"
	"io"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/split"
	"elbow/analysis/sweep"
	"elbow/tui/app"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/report/saved"
)

// maxConfusionClasses limits the dense confusion matrix in JSON, whose size is quadratic.
const maxConfusionClasses = 5000

// setupJSON has the keys that the documents of knn and sweep share.
type setupJSON struct {
	Format  int              `json:"format"`
	Task    knn.Task         `json:"task"`
	Label   string           `json:"label"`
	Group   *string          `json:"group"`
	Metric  neighbors.Metric `json:"metric"`
	Weights knn.Weights      `json:"weights"`
	Ties    knn.Ties         `json:"ties"`
	Scoring string           `json:"scoring"`
	Split   split.Kind       `json:"split"`
	saved.FeatureStepsJSON
	Standardized bool               `json:"standardised"`
	TrainRows    int                `json:"train_rows"`
	TestRows     int                `json:"test_rows"`
	Notes        []string           `json:"notes"`
	Decisions    []dataset.Decision `json:"decisions"`
}

func newSetupJSON(input *app.Input, setup knn.Setup, vote knn.Vote) setupJSON {
	return setupJSON{
		Format: export.JSONFormat, Task: setup.Task, Label: setup.Label, Group: export.NilIfZero(setup.Group),
		Metric: setup.Metric, Weights: cmp.Or(vote.Weights, knn.Uniform), Ties: cmp.Or(vote.Ties, knn.Nearest),
		Scoring:          format.SelectText(setup.Task == knn.Regress, "r2", string(cmp.Or(vote.Scoring, knn.ScoreAccuracy))),
		FeatureStepsJSON: saved.NewFeatureStepsJSON(setup.FeatureSteps),
		Split:            setup.Split, Standardized: setup.Standardized, TrainRows: setup.TrainRows, TestRows: setup.TestRows,
		Notes: option.FormatDiagnostics(setup.Diagnostics), Decisions: input.LoadInfo.Decisions,
	}
}

// scoreJSON has r2 and mae only for a regression, where correct and accuracy are null. Score is
// in the units of the scoring.
type scoreJSON struct {
	Correct  *int     `json:"correct"`
	Accuracy float64  `json:"accuracy"`
	Score    float64  `json:"score"`
	R2       *float64 `json:"r2,omitzero"`
	MAE      *float64 `json:"mae,omitzero"`
}

func newScoreJSON(score knn.Score, task knn.Task) scoreJSON {
	if task == knn.Regress {
		return scoreJSON{Accuracy: score.Accuracy, Score: score.Value(), R2: &score.R2, MAE: &score.MAE}
	}
	return scoreJSON{Correct: &score.Correct, Accuracy: score.Accuracy, Score: score.Value()}
}

type curvePointJSON struct {
	Dims int `json:"dims,omitzero"`
	K    int `json:"k"`
	scoreJSON
	Training float64 `json:"training"`
}

// newCurveJSON omits the dims key if dimCount is 0.
func newCurveJSON(curve *knn.Curve, dimCount int) []curvePointJSON {
	points := make([]curvePointJSON, len(curve.Points))
	for i, point := range curve.Points {
		points[i] = curvePointJSON{Dims: dimCount, K: point.K, scoreJSON: newScoreJSON(point.Score, curve.Result.Task), Training: point.TrainingScore}
	}
	return points
}

type classJSON struct {
	Label     string  `json:"label"`
	Rows      int     `json:"rows"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

type knnJSON struct {
	setupJSON
	Dims       int  `json:"dims"`
	K          int  `json:"k"`
	SuggestedK *int `json:"suggested_k"`
	Nested     bool `json:"nested"`
	scoreJSON
	Interval         [2]float64 `json:"interval"`
	BalancedAccuracy float64    `json:"balanced_accuracy"`
	MacroF1          float64    `json:"macro_f1"`
	chanceJSON
	EquivalentK  []int            `json:"equivalent_k"`
	MajorityRate float64          `json:"majority_rate"`
	Duplicates   int              `json:"duplicates"`
	Labels       []string         `json:"labels"`
	Confusion    *[][]int         `json:"confusion"`
	Classes      []classJSON      `json:"classes"`
	Curve        []curvePointJSON `json:"curve"`
}

// KNNDocument returns the writer of the JSON document of elbow knn.
func KNNDocument(curve *app.Curve, outcome *knn.Outcome) func(io.Writer) error {
	return func(w io.Writer) error {
		search := curve.Result
		document := knnJSON{
			setupJSON: newSetupJSON(curve.Input, search.Setup, curve.Vote),
			Dims:      search.Dims, K: outcome.K, SuggestedK: export.NilIfZero(curve.SuggestedK), Nested: outcome.Nested,
			scoreJSON: newScoreJSON(outcome.Score, search.Task), Interval: outcome.Interval,
			BalancedAccuracy: outcome.BalancedAccuracy, MajorityRate: curve.Baseline.Accuracy, Duplicates: search.DuplicateCount,
			MacroF1: outcome.MacroF1, chanceJSON: newChanceJSON(outcome.Score, curve.PermutationTest), EquivalentK: curve.EquivalentK,
			Labels: ListClassNames(outcome), Curve: newCurveJSON(curve.Curve, 0),
		}
		var confusion [][]int
		for trueClass, class := range outcome.Classes {
			document.Classes = append(document.Classes, classJSON{Label: class.Name, Rows: class.Support, Precision: class.Precision, Recall: class.Recall, F1: class.F1})
			if len(outcome.Classes) <= maxConfusionClasses {
				confusion = append(confusion, outcome.Confusion.Row(trueClass))
				document.Confusion = &confusion
			}
		}
		return export.WriteJSON(w, document)
	}
}

type suggestionJSON struct {
	Dims    int     `json:"dims"`
	K       int     `json:"k"`
	Nested  bool    `json:"nested"`
	Recall  float64 `json:"recall"`
	RecallK int     `json:"recall_k"`
	scoreJSON
}

type gridJSON struct {
	Features  knn.Features    `json:"features,omitzero"`
	Skipped   string          `json:"skipped,omitzero"`
	Elbows    []int           `json:"elbows"`
	Suggested *suggestionJSON `json:"suggested"`
	Full      *suggestionJSON `json:"full"`
	*chanceJSON
	// EquivalentK is at the suggested dimension count.
	EquivalentK []int            `json:"equivalent_k"`
	Cells       []curvePointJSON `json:"cells"`
}

func newGridJSON(grid sweep.Grid) gridJSON {
	document := gridJSON{Features: grid.Features, Skipped: FormatSkipError(grid), Elbows: grid.Elbows}
	if best := grid.Suggested; best != nil {
		document.Suggested = &suggestionJSON{Dims: best.Dims, K: best.K, Nested: best.Nested, scoreJSON: newScoreJSON(best.Score, grid.Task)}
		document.Full = &suggestionJSON{Dims: grid.FeatureCount, K: best.FullK, Nested: best.Nested, scoreJSON: newScoreJSON(best.Full, grid.Task)}
		document.chanceJSON = new(newChanceJSON(best.Score, grid.PermutationTest))
		document.EquivalentK = grid.Curves[slices.Index(grid.DimCounts, best.Dims)].EquivalentK
		document.Suggested.Recall, document.Suggested.RecallK = best.Recall.Value, best.Recall.K
		document.Full.Recall, document.Full.RecallK = 1, best.Recall.K
	}
	for i, curve := range grid.Curves {
		document.Cells = append(document.Cells, newCurveJSON(curve, grid.DimCounts[i])...)
	}
	return document
}

type sweepJSON struct {
	setupJSON
	gridJSON
	OtherFeatureSets []gridJSON `json:"ladder,omitzero"`
}

func newSweepJSON(result *app.Sweep) sweepJSON {
	document := sweepJSON{setupJSON: newSetupJSON(result.Input, result.Setup, result.Vote), gridJSON: newGridJSON(result.Grid)}
	for _, grid := range result.FeatureSetResults {
		if grid.Features != result.Features {
			document.OtherFeatureSets = append(document.OtherFeatureSets, newGridJSON(grid))
		}
	}
	return document
}
