// Package report formats the results of package app: the text that a command prints, its JSON
// document and its exports. The panes reuse its widgets, so both show the same numbers.
package report

import (
	"context"
	"io"

	"elbow/analysis/preprocess"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
)

// Report is the output of a command.
type Report struct {
	// Text is printed to standard output.
	Text chart.VStack
	// Content is printed by --json and saved by --out.
	Content *export.Content
	// Attachment is nil if the command saves no additional file.
	Attachment *Attachment
	// WriteMoments writes the file of --moments. It is nil without that flag.
	WriteMoments func(io.Writer) error
	// Failure is returned by the command after its output is complete, or is nil.
	Failure error
}

// Attachment is an additional export file, such as the predictions.
type Attachment struct {
	// Name is one word, which is also the name of the flag that saves the file.
	Name        string
	Description string
	Format      export.Format
	Write       func(context.Context, io.Writer) error
}

// formatScaling words a preprocess.ScaleChoice. It returns "" if nothing is scaled and nothing was decided.
func formatScaling(isStandardized bool, reason string) string {
	switch {
	case reason == "":
		return format.SelectText(isStandardized, "standardised", "")
	case isStandardized:
		return "standardised, or " + reason
	}
	return "not scaled: " + reason
}

// formatFeatureSteps words the transform and the feature selection. It returns "" without either.
func formatFeatureSteps(steps preprocess.FeatureSteps) string {
	var transform, selection string
	switch steps.Transform {
	case preprocess.TransformLog1p:
		transform = "log1p"
	case preprocess.TransformL2:
		transform = "rows of length 1"
	case preprocess.TransformCounts:
		transform = "counts to the median total, log1p"
	}
	if steps.SelectedCount > 0 {
		selection = "top " + format.Count(steps.SelectedCount) + " of " + format.Count(steps.InputCount) + " features"
	}
	return format.Join(transform, selection)
}
