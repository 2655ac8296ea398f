package infer

import (
	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
)

// orientSamples applies OrientArray to the samples, and gives their test part the same axes.
func (a Archive) orientSamples(roles *ArrayRoles, opt config.Options) {
	labels := a.findLabelsByName(roles.Samples)
	if opt.Label != "" && opt.Label != config.None {
		labels = a.FindPath(opt.Label)
	}
	labelCount := 0
	if labels != nil && labels.RowWidth() == 1 {
		labelCount = labels.RowCount()
	}
	oriented := OrientArray(roles.Samples, labelCount, &roles.Log)
	if test := roles.TestSamples; oriented != roles.Samples && test != nil && test.Declared.LastAxisFirst != nil {
		roles.TestSamples = moveLastAxisFirst(test)
	}
	roles.Samples = oriented
}

// OrientArray returns a, or its Declared.LastAxisFirst if the samples are along the last axis.
// labelCount is the number of labels, or 0 if it is unknown.
func OrientArray(a *array.Array, labelCount int, log *frame.Log) *array.Array {
	if a.Declared.LastAxisFirst == nil || len(a.Shape) < 2 {
		return a
	}
	const maxChannels = 4
	shape := a.Shape
	decision := dataset.Decision{Subject: a.Name, Outcome: "samples along the last axis", Rule: "samples-last", IsSignificant: true}
	switch last := len(shape) - 1; {
	case labelCount == shape[0] && labelCount != shape[last]:
		return a
	case labelCount == shape[last] && labelCount != shape[0]:
		decision.Evidence = "it has the length of the labels"
	case len(shape) == 2 || shape[0] != shape[1] && (shape[1] == shape[2] || shape[last] <= maxChannels):
		return a
	default:
		decision.Evidence, decision.Flag = "the usual order of axes in a column-major array", "--transpose"
	}
	log.Decide(decision)
	return moveLastAxisFirst(a)
}

// InvertOrientation returns a with its samples along the end that OrientArray does not choose
// without labels. a must have a Declared.LastAxisFirst, and the result has none.
func InvertOrientation(a *array.Array) *array.Array {
	if OrientArray(a, 0, &frame.Log{}) == a {
		return moveLastAxisFirst(a)
	}
	unmoved := *a
	unmoved.Declared.LastAxisFirst = nil
	return &unmoved
}

func moveLastAxisFirst(a *array.Array) *array.Array {
	moved := *a.Declared.LastAxisFirst
	moved.Name = a.Name
	return &moved
}
