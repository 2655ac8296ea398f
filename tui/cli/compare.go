package cli

import (
	"errors"
	"fmt"
	"strings"

	"elbow/analysis/diagnostic"
	"elbow/analysis/metrics"
	"elbow/tui/app"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/report"
	"elbow/tui/report/htmlreport"
)

// verdictError reports the candidates that failed --fail-on.
type verdictError struct{ error }

func runCompare(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	realPath, candidatePaths := paths[0], paths[1:]
	if len(candidatePaths) == 0 {
		candidatePaths = app.FindDemoCandidates(realPath)
	}
	if len(candidatePaths) == 0 {
		return report.Report{}, usageError{errors.New("name the real data and then at least one synthetic set")}
	}
	if _, err := export.DetectFormat(settings.Out, export.HTML); settings.ShowRows && err != nil {
		return report.Report{}, usageError{errors.New("--show-rows needs --out with an .html file")}
	}
	table := app.Compare(executor, realPath, candidatePaths, settings)
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	result := report.NewCompare(table)
	result.Attachment = htmlreport.NewAttachment(table, settings.ShowRows)
	if settings.FailOn != "" {
		result.Failure = checkVerdicts(table.Candidates, settings.FailOn)
	}
	return result, nil
}

// checkVerdicts returns a verdictError if any of candidates has threshold or a worse verdict.
// Otherwise it returns a usageError if --only has left a verdict undetermined.
func checkVerdicts(candidates []metrics.Candidate, threshold metrics.Verdict) error {
	var failures []string
	for _, candidate := range candidates {
		if candidate.Verdict.Severity() >= threshold.Severity() {
			failures = append(failures, fmt.Sprintf("%s (%s)", candidate.Name, candidate.Verdict))
		}
	}
	if failures != nil {
		return verdictError{fmt.Errorf("--fail-on %s rejects %s", threshold, strings.Join(failures, ", "))}
	}
	for _, candidate := range candidates {
		if candidate.Reason.Option == diagnostic.Only {
			return usageError{fmt.Errorf("--fail-on %s cannot be checked: %w", threshold, candidate.Reason)}
		}
	}
	return nil
}
