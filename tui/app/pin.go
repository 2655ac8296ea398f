package app

import (
	"context"
	"sync/atomic"

	"elbow/analysis/knn"
	"elbow/tui/job"
)

// Pin is a curve and one of its outcomes, kept for comparison. It does not retain their data set.
type Pin struct {
	Path, DatasetName string
	Setup             knn.Setup
	Vote              knn.Vote
	Points            []knn.CurvePoint
	Outcome           *knn.Outcome
	Signature         knn.Signature
	// id is unique, because the same settings give another result after the files are read again.
	id int64
}

var lastPinID atomic.Int64

// NewPin pins outcome, which must be from curve.
func NewPin(curve *Curve, outcome *knn.Outcome) *Pin {
	return &Pin{
		Path: curve.Input.Path, DatasetName: curve.Input.Name, Setup: curve.Result.Setup, Vote: curve.Vote, Points: curve.Points,
		Outcome: outcome, Signature: curve.Result.ComputeSignature(outcome), id: lastPinID.Add(1),
	}
}

// PinComparison compares an outcome with a Pin.
type PinComparison struct {
	// IsPinned reports that the outcome is the pinned one.
	IsPinned bool
	// Signature is that of the outcome. Comparison is nil unless it equals that of the Pin.
	Signature knn.Signature
	*knn.Comparison
}

// ComparePin runs the paired test of outcome, which must be from curve, against pin.
func ComparePin(e *Executor, pin *Pin, curve *Curve, outcome *knn.Outcome) *PinComparison {
	if curve == nil || outcome == nil || !curve.isComplete {
		return nil
	}
	if outcome == pin.Outcome {
		return &PinComparison{IsPinned: true}
	}
	return e.Run(job.Spec[*PinComparison]{
		Key: job.NewKey("pin", pin.id, curve.key, outcome.K, outcome.Nested), Stage: "comparing",
		Run: func(context.Context, func(*PinComparison)) (*PinComparison, error) {
			comparison := &PinComparison{Signature: curve.Result.ComputeSignature(outcome)}
			if comparison.Signature == pin.Signature {
				comparison.Comparison = new(curve.Result.CompareOutcomes(pin.Outcome, outcome))
			}
			return comparison, nil
		},
	}).Value
}
