package dataset

import (
	"reflect"
	"testing"
)

func TestUnifyClassesMatchesEqualNumbers(t *testing.T) {
	actual := UnifyClasses(NewLabels("a", []string{"10", "2.0", "", "2"}), NewLabels("b", []string{"1e1", "-0", "0"}))
	classes, values := []string{"0", "2", "10"}, []float64{0, 2, 10}
	for i, expected := range []*Labels{
		{Name: "a", Classes: classes, Values: values, ClassIndices: []int32{2, 1, Unlabeled, 1}},
		{Name: "b", Classes: classes, Values: values, ClassIndices: []int32{2, 0, 0}},
	} {
		if !reflect.DeepEqual(actual[i], expected) {
			t.Errorf("part %d: actual %+v, expected %+v", i, actual[i], expected)
		}
	}
}
