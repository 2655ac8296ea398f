package app

import (
	"runtime/debug"
	"testing"
)

func TestLowerGCPercent(t *testing.T) {
	const defaultPercent = 100
	defer debug.SetGCPercent(debug.SetGCPercent(defaultPercent))
	for _, test := range []struct {
		name            string
		liveBytes       int
		gogc            string
		expectedLowered bool
	}{
		{name: "small data", liveBytes: 1 << 20},
		{name: "large data", liveBytes: 1 << 30, expectedLowered: true},
		{name: "large data with GOGC set", liveBytes: 1 << 30, gogc: "100"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Setenv("GOGC", test.gogc)
			lowerGCPercent(test.liveBytes)
			actual := debug.SetGCPercent(defaultPercent)
			if (actual < defaultPercent) != test.expectedLowered {
				t.Errorf("GC percent = %d, expected lowered = %t", actual, test.expectedLowered)
			}
		})
	}
}
