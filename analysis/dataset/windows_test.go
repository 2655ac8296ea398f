package dataset

import (
	"reflect"
	"testing"
)

func TestSelectKeepsWindowLayout(t *testing.T) {
	set := &Dataset{Kind: Series, X: NewMatrix(3, 2, make([]uint8, 6))}
	if actual := set.Select([]int32{2, 0}).Windows; actual != nil {
		t.Errorf("Windows = %+v, expected nil", actual)
	}
	set.Windows = &WindowLayout{RecordingIDs: []int32{0, 0, 1}, Starts: []int32{0, 1, 5}, Length: 2}
	expected := &WindowLayout{RecordingIDs: []int32{1, 0}, Starts: []int32{5, 0}, Length: 2}
	if actual := set.Select([]int32{2, 0}).Windows; !reflect.DeepEqual(actual, expected) {
		t.Errorf("Windows = %+v, expected %+v", actual, expected)
	}
}
