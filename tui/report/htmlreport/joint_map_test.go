package htmlreport

import (
	"testing"

	"elbow/analysis/work"
	"elbow/tui/chart"
)

func TestEveryTileHasTheMinimumRowCount(t *testing.T) {
	const minCount = 10
	random := work.NewRandom(1, "tiles")
	points := []chart.Point{{40, 40}}
	for range 1000 {
		points = append(points, chart.Point{3 * random.NormFloat64(), 3 * random.NormFloat64()})
	}
	tiles := aggregatePoints(points, minCount)
	if len(tiles) == 0 {
		t.Fatal("there are no tiles")
	}
	for _, tile := range tiles {
		count := 0
		for _, point := range points {
			if point[0] >= tile.Min[0] && point[0] < tile.Max[0] && point[1] >= tile.Min[1] && point[1] < tile.Max[1] {
				count++
			}
		}
		if count < minCount {
			t.Errorf("tile %v has %d points, expected at least %d", tile, count, minCount)
		}
	}
	if tiles := aggregatePoints(points[:2*minCount], minCount); tiles != nil {
		t.Errorf("%d points have the tiles %v, expected none", 2*minCount, tiles)
	}
}
