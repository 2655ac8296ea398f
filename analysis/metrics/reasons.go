package metrics

import (
	"fmt"
	"strings"

	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/detector"
	"elbow/analysis/metrics/pairs"
)

// A reason describes at most maxDescribed columns, and names at most maxNamed more.
const maxDescribed, maxNamed = 2, 4

// describeFindings returns the failed columns and pairs of candidate, or else the finding of its
// detector. It returns "" if all pass.
func describeFindings(candidate *Candidate) string {
	var parts []string
	if candidate.IsMinMaxScaled {
		parts = append(parts, "it looks min-max scaled")
	}
	if failed := listFailedColumns(candidate.Columns); len(failed) > 0 {
		parts = append(parts, describeColumns(failed))
	}
	if candidate.Pairs != nil && candidate.Pairs.Ranked[0].IsProblem {
		parts = append(parts, describePairs(candidate.Pairs.Ranked))
	}
	if parts == nil && candidate.Detector != nil && candidate.Detector.IsProblem {
		return describeDetector(candidate.Detector)
	}
	return strings.Join(parts, "; ")
}

// failsEveryFeature reports whether all featureCount columns or channels of candidate fail on their
// own, and are too many to name.
func failsEveryFeature(candidate *Candidate, featureCount int) bool {
	failed := map[string]bool{}
	for _, column := range listFailedColumns(candidate.Columns) {
		failed[column.Name] = true
	}
	if candidate.Pairs != nil {
		for _, pair := range candidate.Pairs.Ranked {
			if pair.IsLagged && pair.IsProblem {
				failed[pair.Names[0]] = true
			}
		}
	}
	return featureCount > maxNamed && len(failed) >= featureCount
}

// describeColumns takes columns that have problems, worst first.
func describeColumns(failed []columns.Result) string {
	var parts, otherNames []string
	for i, column := range failed {
		if i < maxDescribed {
			parts = append(parts, column.Name+": "+column.Problems[0].Message)
		} else {
			otherNames = append(otherNames, column.Name)
		}
	}
	if otherNames != nil {
		parts = append(parts, "also "+joinNames(otherNames))
	}
	return strings.Join(parts, "; ")
}

// describePairs takes pairs whose first is a problem.
func describePairs(ranked []*pairs.Pair) string {
	formatNames := func(pair *pairs.Pair) string { return pair.Names[0] + " × " + pair.Names[1] }
	worst := ranked[0]
	text := fmt.Sprintf("%s: %s %.2f (real data: %.2f)", formatNames(worst), worst.Measure, worst.Synthetic, worst.Real)
	if worst.HasChangedForm() {
		text = formatNames(worst) + ": they depend on each other differently"
	}
	var otherNames []string
	for _, pair := range ranked[1:] {
		if pair.IsProblem {
			otherNames = append(otherNames, formatNames(pair))
		}
	}
	if otherNames != nil {
		text += "; also " + joinNames(otherNames)
	}
	return text
}

func describeDetector(result *detector.Result) string {
	// A column is named if it has this fraction of the gain of the most important one.
	const minRelativeShare = 0.3
	var names []string
	for _, column := range result.Columns {
		if column.Share >= minRelativeShare*result.Columns[0].Share {
			names = append(names, column.Name)
		}
	}
	return fmt.Sprintf("boosted trees tell its rows from real ones with AUC %.2f, by %s", result.AUC, joinNames(names))
}

func joinNames(names []string) string {
	if len(names) <= maxNamed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
}
