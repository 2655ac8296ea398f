package loaders_test

import (
	"math/rand/v2"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestWindowsAreSlicesOfTheRecording(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		rowCount, steps, stride := 12+random.IntN(30), 2+random.IntN(8), 1+random.IntN(10)
		path := writeFile(t, "sensor.csv", generateLines("pressure,flow", rowCount, func(i int) string { return joinCells(measurement(i), measurement(i+100)) }))
		var expected [][]float64
		var expectedStarts []int32
		for start := 0; start+steps <= rowCount; start += stride {
			var window []float64
			for i := start; i < start+steps; i++ {
				window = append(window, measurement(i), measurement(i+100))
			}
			expected, expectedStarts = append(expected, window), append(expectedStarts, int32(start))
		}
		d := mustOpen(t, path, loaders.Options{Steps: steps, Stride: stride})
		assertEqual(t, "kind", d.Kind, dataset.Series)
		assertEqual(t, "windows", readRows(d), expected)
		assertEqual(t, "starts", d.Windows.Starts, expectedStarts)
		assertEqual(t, "channel names", d.Recording.FeatureNames, names("pressure", "flow"))
	}
}

const longFormatTable = "unit,day,value,label\nb,2,2.5,y\na,3,0.75,x\na,1,0.25,x\nb,1,1.5,y\nb,3,3.5,y\na,2,0.5,x\n"

func TestLongFormatIsSortedByTime(t *testing.T) {
	d := mustOpen(t, writeFile(t, "long.csv", longFormatTable), loaders.Options{Sequence: "unit", Time: "day"})
	assertEqual(t, "series", readRows(d), [][]float64{{0.25, 0.5, 0.75}, {1.5, 2.5, 3.5}})
	assertEqual(t, "labels", labelTexts(d.Labels), names("x", "y"))
	assertEqual(t, "row names", d.RowNames, names("a", "b"))
}

func TestWindowsStayWithinASequence(t *testing.T) {
	d := mustOpen(t, writeFile(t, "long.csv", longFormatTable), loaders.Options{Sequence: "unit", Time: "day", Steps: 2})
	assertEqual(t, "windows", readRows(d), [][]float64{{0.25, 0.5}, {0.5, 0.75}, {1.5, 2.5}, {2.5, 3.5}})
	assertEqual(t, "recordings", d.Windows.RecordingIDs, []int32{0, 0, 1, 1})
}

func TestInvalidRecordings(t *testing.T) {
	path := writeFile(t, "long.csv", longFormatTable)
	for _, test := range []struct {
		name     string
		opt      loaders.Options
		expected string
	}{
		{"window longer than a recording", loaders.Options{Sequence: "unit", Steps: 4}, "--steps 4 exceeds the 3 rows"},
		{"repeated time", loaders.Options{Time: "day", Steps: 2}, "have the same time"},
		{"time is text", loaders.Options{Time: "unit", Steps: 2}, "is not a number or a date"},
	} {
		t.Run(test.name, func(t *testing.T) { assertOpenError(t, path, test.opt, test.expected) })
	}
}
