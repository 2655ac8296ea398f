package report

import (
	"elbow/analysis/metrics"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/detector"
	"elbow/analysis/metrics/pairs"
	"elbow/tui/export"
)

// findingsJSON has the keys of a candidate that say where it differs from the real data.
type findingsJSON struct {
	Columns        []columnResultJSON `json:"columns"`
	Pairs          []pairJSON         `json:"pairs"`
	PairsScreened  bool               `json:"pairs_screened"`
	Detector       *detectorJSON      `json:"detector"`
	Copies         []copyJSON         `json:"copies"`
	IsMinMaxScaled bool               `json:"min_max_scaled"`
}

type columnResultJSON struct {
	Name               string                `json:"name"`
	Type               columns.Kind          `json:"type"`
	Statistic          string                `json:"statistic"`
	Distance           float64               `json:"distance"`
	Baseline           float64               `json:"baseline"`
	PValue             float64               `json:"p_value"`
	Problems           []string              `json:"problems"`
	ProblemKinds       []columns.ProblemKind `json:"problem_kinds"`
	MissingRate        float64               `json:"missing_rate"`
	RealMissingRate    float64               `json:"real_missing_rate"`
	OutOfRangeShare    float64               `json:"out_of_range"`
	LostCategories     []string              `json:"lost_categories"`
	InventedCategories []string              `json:"invented_categories"`
}

type pairJSON struct {
	Names     [2]string     `json:"names"`
	Measure   pairs.Measure `json:"measure"`
	Real      float64       `json:"real"`
	Synthetic float64       `json:"synthetic"`
	Distance  float64       `json:"distance"`
	PValue    float64       `json:"p_value"`
	IsProblem bool          `json:"problem"`
}

type detectorJSON struct {
	AUC       float64          `json:"auc"`
	PValue    float64          `json:"p_value"`
	IsProblem bool             `json:"problem"`
	RowCount  int              `json:"rows"`
	Columns   []importanceJSON `json:"columns"`
}

type importanceJSON struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

type copyJSON struct {
	Row      int              `json:"row"`
	RealRow  int              `json:"real_row"`
	Distance float64          `json:"distance"`
	Kind     metrics.CopyKind `json:"kind"`
	Column   *string          `json:"column"`
	Shift    int              `json:"shift"`
	IsLeak   bool             `json:"leak"`
}

func newFindingsJSON(candidate *metrics.Candidate) findingsJSON {
	document := findingsJSON{Detector: newDetectorJSON(candidate.Detector), IsMinMaxScaled: candidate.IsMinMaxScaled}
	for _, column := range candidate.Columns {
		document.Columns = append(document.Columns, newColumnResultJSON(&column))
	}
	if candidate.Pairs != nil {
		document.PairsScreened = candidate.Pairs.IsScreened
		for _, pair := range candidate.Pairs.Ranked {
			document.Pairs = append(document.Pairs, pairJSON{
				Names: pair.Names, Measure: pair.Measure, Real: pair.Real, Synthetic: pair.Synthetic,
				Distance: pair.Distance, PValue: pair.PValue, IsProblem: pair.IsProblem,
			})
		}
	}
	for _, entry := range candidate.Copies {
		document.Copies = append(document.Copies, copyJSON{
			Row: entry.Row, RealRow: entry.RealRow, Distance: entry.Distance,
			Kind: entry.Kind, Column: export.NilIfZero(entry.Column), Shift: entry.Shift, IsLeak: entry.IsLeak,
		})
	}
	return document
}

func newColumnResultJSON(column *columns.Result) columnResultJSON {
	document := columnResultJSON{
		Name: column.Name, Type: column.Kind, Statistic: column.Kind.Statistic(),
		Distance: column.Distance, Baseline: column.Baseline, PValue: column.PValue,
		MissingRate: column.MissingRate, RealMissingRate: column.RealMissingRate, OutOfRangeShare: column.OutOfRangeShare,
		LostCategories: column.LostCategories, InventedCategories: column.InventedCategories,
	}
	for _, problem := range column.Problems {
		document.Problems = append(document.Problems, problem.Message)
		document.ProblemKinds = append(document.ProblemKinds, problem.Kind)
	}
	return document
}

func newDetectorJSON(result *detector.Result) *detectorJSON {
	if result == nil {
		return nil
	}
	document := &detectorJSON{AUC: result.AUC, PValue: result.PValue, IsProblem: result.IsProblem, RowCount: result.RowCount}
	for _, column := range result.Columns {
		document.Columns = append(document.Columns, importanceJSON(column))
	}
	return document
}
