package chart

import "math"

const (
	maxZoomLevel = 10
	// cellAspectRatio is the height of a terminal cell divided by its width.
	cellAspectRatio = 2
)

// Window is the visible part of a PointMap. The zero value shows every point.
type Window struct {
	// Center is relative to the center of the points' bounding box, in units of its width and height.
	Center Point
	// ZoomLevel is the number of times that the visible range is halved.
	ZoomLevel int
}

// GetScale returns the magnification of w.
func (w Window) GetScale() float64 { return float64(int(1) << w.ZoomLevel) }

// boundingBox is the smallest rectangle around a set of points. Its size is positive.
type boundingBox struct{ center, size Point }

func computeBoundingBox(points []Point) (box boundingBox) {
	for axis := range box.center {
		low, high := math.Inf(1), math.Inf(-1)
		for i := range points {
			// Comparisons are faster than min and max, which handle NaN.
			if points[i][axis] < low {
				low = points[i][axis]
			}
			if points[i][axis] > high {
				high = points[i][axis]
			}
		}
		box.center[axis], box.size[axis] = low/2+high/2, high-low
	}
	// An axis that only rounding errors vary along is not magnified.
	const minRelativeSize, minSize = 1e-6, 1e-300
	box.size = Point{max(box.size[0], minRelativeSize*box.size[1], minSize), max(box.size[1], minRelativeSize*box.size[0], minSize)}
	return box
}

// normalize converts point to the units of Window.Center.
func (b boundingBox) normalize(point Point) Point {
	return Point{(point[0] - b.center[0]) / b.size[0], (point[1] - b.center[1]) / b.size[1]}
}

// Zoom returns w with delta added to its level, centered on points[index].
func (w Window) Zoom(delta int, points []Point, index int) Window {
	zoomed := Window{Center: computeBoundingBox(points).normalize(points[index]), ZoomLevel: max(0, min(w.ZoomLevel+delta, maxZoomLevel))}
	return zoomed.Pan(Point{})
}

// Pan returns w moved by a quarter of its size times direction, but not beyond the points.
func (w Window) Pan(direction Point) Window {
	const step = 0.25
	limit := (1 - 1/w.GetScale()) / 2
	for axis := range w.Center {
		w.Center[axis] = max(-limit, min(w.Center[axis]+direction[axis]*step/w.GetScale(), limit))
	}
	return w
}

// Reveal returns w, centered on points[index] along each axis on which that may be invisible.
func (w Window) Reveal(points []Point, index int) Window {
	point := computeBoundingBox(points).normalize(points[index])
	for axis := range point {
		if math.Abs(point[axis]-w.Center[axis])*w.GetScale() > 0.5 {
			w.Center[axis] = point[axis]
		}
	}
	return w.Pan(Point{})
}

// FindCentralPoint returns the index of the point that is nearest to the center of w.
func (w Window) FindCentralPoint(points []Point) int {
	box := computeBoundingBox(points)
	return findMinCostPoint(points, func(point Point) float64 {
		point = box.normalize(point)
		return math.Abs(point[0]-w.Center[0]) + math.Abs(point[1]-w.Center[1])
	})
}

// FindNextPoint returns the index of the point that follows points[index] in direction, a unit
// vector along one axis. It skips about one cell if it can, and returns index if no point follows.
func (w Window) FindNextPoint(points []Point, index int, direction Point) int {
	const stepsAcross, stepsDown, lateralCost, shortStepCost = 50, 25, 2, 1e6
	box := computeBoundingBox(points)
	origin := box.normalize(points[index])
	next := findMinCostPoint(points, func(point Point) float64 {
		point = box.normalize(point)
		x, y := (point[0]-origin[0])*stepsAcross*w.GetScale(), (point[1]-origin[1])*stepsDown*w.GetScale()
		forward, lateral := x*direction[0]+y*direction[1], math.Abs(x*direction[1]+y*direction[0])
		switch {
		case forward <= 0:
			return math.Inf(1)
		case forward < 1:
			return shortStepCost - forward
		}
		return forward + lateralCost*lateral
	})
	if next == NoPoint {
		return index
	}
	return next
}

// findMinCostPoint returns the index of the point of least cost, or NoPoint if every cost is infinite.
func findMinCostPoint(points []Point, computeCost func(Point) float64) int {
	minIndex, minCost := NoPoint, math.Inf(1)
	for i, point := range points {
		if cost := computeCost(point); cost < minCost {
			minIndex, minCost = i, cost
		}
	}
	return minIndex
}
