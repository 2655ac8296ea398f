package report

import (
	"cmp"
	"slices"
	"strconv"

	"elbow/analysis/tune"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
)

const bestTrialMark = "◆"

// The sortable columns of TrialTable, which follow its mark column.
const (
	metricColumn = iota
	scaleColumn
	weightsColumn
	kColumn
	trainingColumn
	heldOutColumn
	trialColumnCount
)

// TrialOrder is the order of a TrialTable. The zero value puts the best training score first.
type TrialOrder struct {
	// columnOffset is the distance of the sort column from trainingColumn.
	columnOffset int
	IsReversed   bool
}

func (o TrialOrder) getColumn() int { return trainingColumn + o.columnOffset }

// MoveColumn returns the order by the column that is delta columns further right.
func (o TrialOrder) MoveColumn(delta int) TrialOrder {
	return TrialOrder{columnOffset: max(0, min(o.getColumn()+delta, trialColumnCount-1)) - trainingColumn}
}

// compareTrials orders names and k ascending, and scores descending.
func compareTrials(a, b tune.Trial, column int) int {
	switch column {
	case metricColumn:
		return cmp.Compare(a.Metric, b.Metric)
	case scaleColumn:
		return cmp.Compare(a.Scale, b.Scale)
	case weightsColumn:
		return cmp.Compare(a.Weights, b.Weights)
	case kColumn:
		return cmp.Compare(a.K, b.K)
	case heldOutColumn:
		return cmp.Compare(b.HeldOut.Value(), a.HeldOut.Value())
	}
	return cmp.Compare(b.TrainingScore, a.TrainingScore)
}

// SortTrials returns the trials of tuning in order. The training score breaks ties.
func SortTrials(tuning *app.Tuning, order TrialOrder) []tune.Trial {
	return slices.SortedStableFunc(slices.Values(tuning.Trials), func(a, b tune.Trial) int {
		comparison := compareTrials(a, b, order.getColumn())
		if order.IsReversed {
			comparison = -comparison
		}
		return cmp.Or(comparison, compareTrials(a, b, trainingColumn))
	})
}

// TrialTable has a row for each of trials.
func TrialTable(tuning *app.Tuning, trials []tune.Trial) chart.Table {
	setup := tuning.GetSetup()
	return chart.Table{
		Columns: []chart.Column{
			{}, {Title: "metric", AlignLeft: true}, {Title: "scale", AlignLeft: true}, {Title: "weights", AlignLeft: true}, {Title: "k"},
			{Title: "training"}, {Title: format.SelectText(setup.FoldCount > 0, "cross-val.", "held out")},
		},
		RowCount: len(trials),
		Row: func(i int) []chart.Span {
			trial := trials[i]
			return []chart.Span{
				chart.Accent(format.SelectText(trial.Setting == tuning.Best.Setting, bestTrialMark, "")),
				chart.Plain(string(trial.Metric)), chart.Plain(string(trial.Scale)), chart.Plain(string(trial.Weights)), chart.Plain(strconv.Itoa(trial.K)),
				chart.Strong(formatScore(trial.TrainingScore, setup.Task)), chart.Muted(formatScore(trial.HeldOut.Value(), setup.Task)),
			}
		},
	}
}

// SortedTrialTable is TrialTable with an arrow at the column of order, which trials must have.
func SortedTrialTable(tuning *app.Tuning, trials []tune.Trial, order TrialOrder) chart.Table {
	table := TrialTable(tuning, trials)
	isAscending := order.getColumn() < trainingColumn
	table.Columns[1+order.getColumn()].MarkSorted(isAscending != order.IsReversed)
	return table
}
