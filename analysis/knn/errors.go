package knn

import (
	"errors"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// ErrNoLabels is the cause of the error for a data set without labels.
var ErrNoLabels = errors.New("no labels")

// LabelChoiceError is the cause of the error for a data set with several plausible label columns.
type LabelChoiceError struct {
	Choices []string
}

func (e *LabelChoiceError) Error() string {
	return "the label is ambiguous: it could be " + strings.Join(e.Choices, ", ")
}

// FeatureError reports that one feature set does not apply to the graphs. Another one may.
type FeatureError struct {
	cause error
}

func (e *FeatureError) Error() string { return e.cause.Error() }

// Unwrap returns the reason, which is usually a diagnostic.Diagnostic.
func (e *FeatureError) Unwrap() error { return e.cause }

// newMissingLabelError returns the error for a set whose Labels is nil.
func newMissingLabelError(set *dataset.Dataset) error {
	if choices := set.LoadInfo.LabelChoices; len(choices) > 0 {
		cause := &LabelChoiceError{Choices: choices}
		return diagnostic.New("%v", cause).WithCause(cause).WithFix(diagnostic.Label, "", "selects one")
	}
	return diagnostic.New("%v", ErrNoLabels).WithCause(ErrNoLabels).
		WithFix(diagnostic.Label, "COLUMN", "").WithFix(diagnostic.LabelsFile, "FILE", "")
}
