// Package infer holds every guess that the loaders make, and every word list. Each family of
// guesses is an ordered list of named rules, whose outcomes are dataset.Decision values.
//
// The order of evidence is: a flag, what the format declares, the values, and last a name.
package infer

import "elbow/loaders/internal/format"

// FormatRules returns the rules that formats apply while reading.
func FormatRules() format.Rules {
	return format.Rules{
		InferLayout:     inferLayout,
		CountFooterRows: countFooterRows,
		IsLabelName:     isLabelName,

		InferEdgeLayout:    inferEdgeLayout,
		ConfirmEdgeList:    confirmEdgeList,
		InferEdgeDirection: inferEdgeDirection,
		SelectWeight:       SelectWeight,
	}
}
