package report

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/rank"
	"elbow/analysis/split"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/report/saved"
)

// rankJSON has null for each key that needs labels, if there are none.
type rankJSON struct {
	Format     int                 `json:"format"`
	Rows       int                 `json:"rows"`
	Best       *string             `json:"best"`
	Task       *knn.Task           `json:"task"`
	Scoring    *knn.Scoring        `json:"scoring"`
	Label      *string             `json:"label"`
	Group      *string             `json:"group"`
	Split      *split.Kind         `json:"split"`
	TrainRows  *int                `json:"train_rows"`
	TestRows   *int                `json:"test_rows"`
	Notes      []string            `json:"notes"`
	Decisions  []dataset.Decision  `json:"decisions"`
	Candidates []rankCandidateJSON `json:"candidates"`
}

type rankCandidateJSON struct {
	Name string `json:"name"`
	// Rank is 1 for the first candidate in the default order.
	Rank int  `json:"rank"`
	Dims int  `json:"dims"`
	K    *int `json:"k"`
	scoreJSON
	Interval        *[2]float64        `json:"interval"`
	AboveChance     *bool              `json:"above_chance"`
	Difference      float64            `json:"difference"`
	PValue          float64            `json:"p_value"`
	Fixes           *int               `json:"fixes"`
	Breaks          *int               `json:"breaks"`
	EnoughDims      *int               `json:"enough_dims"`
	EffectiveRank   float64            `json:"effective_rank"`
	Health          *saved.HealthJSON  `json:"health"`
	NeighborOverlap float64            `json:"neighbor_overlap"`
	Metric          *neighbors.Metric  `json:"metric"`
	Standardized    *bool              `json:"standardised"`
	Decisions       []dataset.Decision `json:"decisions"`
}

func newRankCandidateJSON(ranking *app.Ranking, index int) rankCandidateJSON {
	candidate := &ranking.Candidates[index]
	document := rankCandidateJSON{
		Name: candidate.Name, Dims: candidate.Dims, Accuracy: math.NaN(), Score: math.NaN(), Difference: math.NaN(), PValue: math.NaN(),
		EnoughDims: export.NilIfZero(getSuggestedDims(candidate)), EffectiveRank: candidate.EffectiveRank, Health: saved.NewHealthJSON(candidate.Health),
		NeighborOverlap: candidate.NeighborOverlap, Decisions: ranking.Inputs[index].LoadInfo.Decisions,
	}
	if score := candidate.Score; score != nil {
		document.scoreJSON = newScoreJSON(score.Score, score.Setup.Task)
		document.K, document.Metric, document.Standardized = &score.K, &score.Setup.Metric, &score.Setup.Standardized
		document.AboveChance = new(score.IsAboveChance())
		if score.Setup.Task != knn.Regress {
			document.Interval = &score.Interval
		}
	}
	if difference := candidate.Difference; difference != nil {
		document.Difference, document.PValue = difference.Value, difference.PValue
		document.Fixes, document.Breaks = &difference.FixCount, &difference.BreakCount
	}
	return document
}

func newRankJSON(ranking *app.Ranking) rankJSON {
	document := rankJSON{Format: export.JSONFormat, Rows: ranking.RowCount, Notes: listRankNotes(ranking)}
	for i, input := range ranking.Inputs {
		document.Candidates = append(document.Candidates, newRankCandidateJSON(ranking, i))
		for _, decision := range input.LoadInfo.Decisions {
			if !slices.Contains(document.Decisions, decision) {
				document.Decisions = append(document.Decisions, decision)
			}
		}
	}
	for position, index := range SortCandidates(ranking, RankOrder{}) {
		document.Candidates[index].Rank = position + 1
	}
	if ranking.BestIndex != rank.NoCandidate {
		best := &ranking.Candidates[ranking.BestIndex]
		setup := &best.Score.Setup
		document.Best, document.Task, document.Label, document.Group = &best.Name, &setup.Task, &setup.Label, export.NilIfZero(setup.Group)
		document.Scoring = export.NilIfZero(best.Score.Scoring)
		document.Split, document.TrainRows, document.TestRows = &setup.Split, &setup.TrainRows, &setup.TestRows
	}
	return document
}

// RankContent exports the candidates at indices, figure and the JSON document of elbow rank.
func RankContent(ranking *app.Ranking, indices []int, figure chart.Plot) *export.Content {
	content := &export.Content{
		Title:    "Ranking",
		Document: func(w io.Writer) error { return export.WriteJSON(w, newRankJSON(ranking)) },
		Table:    func() export.Table { return exportRanking(ranking, indices) },
	}
	if len(figure.Curves) > 0 {
		content.Figure = figure
	}
	return content
}

func exportRanking(ranking *app.Ranking, indices []int) export.Table {
	columns := []string{"name", "dims", "effective_rank", "neighbor_overlap", "collapsed"}
	if ranking.BestIndex != rank.NoCandidate {
		scoreName := cmp.Or(string(ranking.Candidates[0].Score.Scoring), "r2")
		columns = append(columns, "k", scoreName, "difference", "p_value", "enough_dims")
	}
	rows := make([][]any, len(indices))
	for i, index := range indices {
		candidate, document := &ranking.Candidates[index], newRankCandidateJSON(ranking, index)
		rows[i] = []any{candidate.Name, candidate.Dims, candidate.EffectiveRank, candidate.NeighborOverlap, strconv.FormatBool(candidate.Health.IsCollapsed())}
		if ranking.BestIndex != rank.NoCandidate {
			rows[i] = append(rows[i], candidate.Score.K, candidate.Score.Value(), document.Difference, document.PValue, nanIfZero(getSuggestedDims(candidate)))
		}
	}
	return export.NewTable(columns, rows)
}
