package infer

import (
	"slices"
	"testing"

	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
)

func TestOrientArray(t *testing.T) {
	for _, test := range []struct {
		name          string
		shape         []int
		labelCount    int
		expectedShape []int
	}{
		{"a matrix without labels", []int{24, 120}, 0, []int{24, 120}},
		{"a label for each column", []int{24, 120}, 120, []int{120, 24}},
		{"a square matrix", []int{24, 24}, 24, []int{24, 24}},
		{"a label for each row", []int{30, 50, 8}, 30, []int{30, 50, 8}},
		{"node, node, subject", []int{20, 20, 3}, 0, []int{3, 20, 20}},
		{"subject, node, node", []int{9, 20, 20}, 0, []int{9, 20, 20}},
		{"sample, step, channel", []int{100, 50, 3}, 0, []int{100, 50, 3}},
		{"channel, step, trial", []int{64, 500, 80}, 0, []int{80, 64, 500}},
		{"height, width, channel, image", []int{32, 32, 3, 100}, 100, []int{100, 32, 32, 3}},
	} {
		t.Run(test.name, func(t *testing.T) {
			a, last := array.NewLazy(test.shape, array.Storage{}, nil), len(test.shape)-1
			a.Declared.LastAxisFirst = array.NewLazy(slices.Concat(test.shape[last:], test.shape[:last]), array.Storage{}, nil)
			if actual := OrientArray(a, test.labelCount, &frame.Log{}).Shape; !slices.Equal(actual, test.expectedShape) {
				t.Errorf("the shape is %v, expected %v", actual, test.expectedShape)
			}
		})
	}
}
