package dataset

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestIsContinuous(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	drawFrom := func(values ...int) func(int) int {
		return func(int) int { return values[random.IntN(len(values))] }
	}
	drawBetween := func(low, high int) func(int) int {
		return func(int) int { return low + random.IntN(high-low+1) }
	}
	for _, test := range []struct {
		name     string
		rowCount int
		getValue func(row int) int
		expected bool
	}{
		{"few ages with gaps", 42, drawFrom(22, 23, 24, 25, 26, 28, 29, 30, 32, 34, 38, 42, 49, 61), true},
		{"ages with three rows each", 120, drawBetween(22, 61), true},
		{"ages in a large table", 5000, drawBetween(18, 80), true},
		{"years", 2000, drawBetween(1985, 2020), true},
		{"multiples of five", 1000, func(int) int { return 5 * random.IntN(21) }, true},
		{"distinct prices", 15, func(row int) int { return 1250 + 37*row*row }, true},
		{"ratings", 500, drawBetween(3, 9), false},
		{"subjects 1 to 40", 400, func(row int) int { return 1 + row/10 }, false},
		{"classes 0 to 99", 2000, drawBetween(0, 99), false},
		{"subjects from 101", 300, drawBetween(101, 140), false},
		{"class numbers with gaps", 450, drawFrom(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 14, 15, 16), false},
		{"ids with two scans each", 42, func(row int) int { return 113 + 3*(row/2) }, false},
		{"ids with one missing scan", 299, func(row int) int { return 25427 + row/10 }, false},
		{"land cover codes", 3000, drawFrom(11, 12, 21, 22, 23, 24, 31, 41, 42, 43, 52, 71, 81, 82, 90, 95), false},
	} {
		texts := make([]string, test.rowCount)
		for row := range texts {
			texts[row] = strconv.Itoa(test.getValue(row))
		}
		if actual := NewLabels("y", texts).IsContinuous(); actual != test.expected {
			t.Errorf("%s: IsContinuous = %v, expected %v", test.name, actual, test.expected)
		}
	}
}
