package report

import (
	"io"
	"slices"
	"strconv"

	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/tune"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
)

// NewTune returns the output of elbow tune.
func NewTune(tuning *app.Tuning) Report {
	trials := SortTrials(tuning, TrialOrder{})
	// The text has the best k of each curve, and the exports have every setting.
	bestPerCurve := slices.DeleteFunc(slices.Clone(trials), func(trial tune.Trial) bool { return trial.K != trial.Curve.SuggestedK })
	return Report{
		Text: chart.VStack{
			TuneHeadline(tuning), chart.Text{}, chart.Heading("The best k of each combination"), TrialTable(tuning, bestPerCurve),
			chart.Text{}, TuneLegend(tuning),
		},
		Content: TuneContent(tuning, trials, TrialPlot(tuning, tuning.Best)),
	}
}

// FormatSetting words setting, as in "cosine, unscaled, distance votes, k = 4".
func FormatSetting(setting tune.Setting) string {
	return formatCombination(setting) + ", k = " + strconv.Itoa(setting.K)
}

// formatCombination words the metric, the scaling and the weights of setting.
func formatCombination(setting tune.Setting) string {
	scaleNames := map[preprocess.ScaleMode]string{preprocess.ScaleNone: "unscaled", preprocess.ScaleStandard: "standardised", preprocess.ScaleAuto: "auto scale"}
	return string(setting.Metric) + ", " + scaleNames[setting.Scale] + ", " + string(setting.Weights) + " votes"
}

// TuneHeadline shows the best setting, its score on rows that did not select it, and how it was found.
func TuneHeadline(tuning *app.Tuning) chart.VStack {
	setup, score := tuning.GetSetup(), tuning.Outcome.Score
	prefix := format.SelectText(len(tuning.Trials) > 1, "Best of "+format.Count(len(tuning.Trials))+": ", "Given: ")
	setting := chart.Flow{{chart.Plain(prefix), chart.Accent(FormatSetting(tuning.Best.Setting))}}
	if !tuning.IsComplete() {
		setting = append(setting, chart.Text{chart.Warn("so far, after " + strconv.Itoa(tuning.CompletedCount) + " of " + strconv.Itoa(tuning.SearchCount) + " searches")})
	}
	scoreLine := ScoreLine(score, setup.Task)
	scoreLine[0] = slices.Insert(scoreLine[0], 0, chart.Plain(format.SelectText(setup.FoldCount > 0, "Cross-validated: ", "Held out: ")))
	scoreLine = append(scoreLine, ScoreWarnings(score, setup.Task, tuning.PermutationTest)...)
	if tuning.Outcome.Nested && len(tuning.Trials) > 1 {
		scoreLine = append(scoreLine, chart.Text{chart.Plain("settings chosen inside each fold")})
	}
	return chart.VStack{
		setting, scoreLine, PermutationLine(tuning.PermutationTest),
		chart.SettingsLine(formatLabelName(setup.Label), string(setup.Features), formatDims(setup), formatSplit(setup), formatFeatureSteps(setup.FeatureSteps),
			formatImputation(setup)),
		DiagnosticList(setup.Diagnostics),
	}
}

// TuneLegend explains the score columns of TrialTable.
func TuneLegend(tuning *app.Tuning) chart.Widget {
	setup := tuning.GetSetup()
	scoreName := ScoreAxis(setup.Task, tuning.Best.Curve.Vote.Scoring).Name
	training := "training: leave-one-out " + scoreName + " on " + format.CountWithNoun(tuning.Best.Curve.TuningRows, "training row") + ". It chooses " + bestTrialMark + "."
	heldOut := "held out: " + scoreName + " on " + format.CountWithNoun(setup.TestRows, "other row") + ". It chooses nothing."
	if setup.FoldCount > 0 {
		heldOut = "cross-val.: " + scoreName + " of one fixed setting. The top rows are biased upward, which the headline allows for."
	}
	return chart.MutedParagraphs([]string{training, heldOut})
}

// TrialPlot draws the training score against k for the combination of selected and for the best one.
func TrialPlot(tuning *app.Tuning, selected tune.Trial) chart.Plot {
	newCurve := func(trial tune.Trial, seriesIndex int) chart.Curve {
		scores := MapPoints(trial.Curve.Points, func(point knn.CurvePoint) float64 { return point.TrainingScore })
		return chart.Curve{Name: formatCombination(trial.Setting), Y: scores, SeriesIndex: seriesIndex}
	}
	best, task := tuning.Best, tuning.GetSetup().Task
	plot := chart.Plot{
		X: chart.Axis{Name: "k", IntegerTicks: true}, Y: ScoreAxis(task, best.Curve.Vote.Scoring), Curves: []chart.Curve{newCurve(selected, 0)},
		Markers: []chart.Marker{{X: float64(best.K), Y: best.TrainingScore, Label: "best", SeriesIndex: 1}},
		Cursor:  &chart.Marker{X: float64(selected.K), Y: selected.TrainingScore},
	}
	plot.Y.Name = "training " + plot.Y.Name
	if selected.Curve != best.Curve {
		plot.Curves = append(plot.Curves, newCurve(best, 1))
	}
	return plot
}

type settingJSON struct {
	Metric  neighbors.Metric     `json:"metric"`
	Scale   preprocess.ScaleMode `json:"scale"`
	Weights knn.Weights          `json:"weights"`
	K       int                  `json:"k"`
}

type trialJSON struct {
	settingJSON
	Training float64 `json:"training"`
	HeldOut  float64 `json:"held_out"`
}

// tunedModelJSON has the keys that the documents of tune and predict share.
type tunedModelJSON struct {
	setupJSON
	Best   settingJSON `json:"best"`
	Dims   int         `json:"dims"`
	Nested bool        `json:"nested"`
	scoreJSON
	Interval [2]float64 `json:"interval"`
	chanceJSON
}

func newTunedModelJSON(tuning *app.Tuning) tunedModelJSON {
	setup, outcome := tuning.GetSetup(), tuning.Outcome
	return tunedModelJSON{
		setupJSON: newSetupJSON(tuning.Input, setup, tuning.Best.Curve.Vote), Best: settingJSON(tuning.Best.Setting), Dims: setup.Dims, Nested: outcome.Nested,
		scoreJSON: newScoreJSON(outcome.Score, setup.Task), Interval: outcome.Interval, chanceJSON: newChanceJSON(outcome.Score, tuning.PermutationTest),
	}
}

// TuneContent exports trials in their order. The JSON document always has the best first.
func TuneContent(tuning *app.Tuning, trials []tune.Trial, plot chart.Plot) *export.Content {
	return &export.Content{
		Title: "KNN settings for " + tuning.Input.Name, Figure: plot,
		Table: func() export.Table {
			return export.Table{Columns: []string{"metric", "scale", "weights", "k", "training", "held_out"}, RowCount: len(trials), Row: func(i int) []any {
				trial := trials[i]
				return []any{string(trial.Metric), string(trial.Scale), string(trial.Weights), trial.K, trial.TrainingScore, trial.HeldOut.Value()}
			}}
		},
		Document: func(w io.Writer) error {
			var settings []trialJSON
			for _, trial := range SortTrials(tuning, TrialOrder{}) {
				settings = append(settings, trialJSON{settingJSON: settingJSON(trial.Setting), Training: trial.TrainingScore, HeldOut: trial.HeldOut.Value()})
			}
			return export.WriteJSON(w, struct {
				tunedModelJSON
				Settings []trialJSON `json:"settings"`
			}{newTunedModelJSON(tuning), settings})
		},
	}
}
