package saved

import (
	"cmp"

	"elbow/analysis/preprocess"
	"elbow/tui/export"
)

// FeatureStepsJSON has the keys with which every analysis reports its transform and its feature selection.
type FeatureStepsJSON struct {
	Transform preprocess.Transform `json:"transform"`
	// TopFeatures is nil if all features are kept.
	TopFeatures *int `json:"top_features"`
}

// NewFeatureStepsJSON encodes steps.
func NewFeatureStepsJSON(steps preprocess.FeatureSteps) FeatureStepsJSON {
	return FeatureStepsJSON{Transform: cmp.Or(steps.Transform, preprocess.TransformNone), TopFeatures: export.NilIfZero(steps.SelectedCount)}
}

// decodeSteps returns the steps for data with featureCount columns.
func (encoded FeatureStepsJSON) decodeSteps(featureCount int) preprocess.FeatureSteps {
	steps := preprocess.FeatureSteps{Transform: encoded.Transform}
	if encoded.TopFeatures != nil {
		steps.SelectedCount, steps.InputCount = *encoded.TopFeatures, featureCount
	}
	return steps
}
