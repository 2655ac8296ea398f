package infer

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame"
)

// levelIndex numbers the distinct values of a column in order of first appearance.
type levelIndex struct {
	column *Column
	// byNumber and byText hold each level plus 1.
	byNumber map[float64]int32
	byText   []int32
	// byInteger, once it is allocated, replaces byNumber for the integers from firstInteger on.
	byInteger    []int32
	firstInteger int
	// lookupCount counts the lookups in byNumber.
	lookupCount int
	// firstRows has the row in which each level first appears.
	firstRows []int32
}

func newLevelIndex(c *Column) *levelIndex {
	return &levelIndex{column: c, byNumber: map[float64]int32{}, byText: make([]int32, len(c.Dictionary))}
}

// lookup returns the level of the cell in row, or dataset.MissingCode.
func (l *levelIndex) lookup(row int) int32 {
	cell, next := l.column.Category(row), int32(len(l.firstRows)+1)
	switch {
	case cell == frame.MissingCell:
		return dataset.MissingCode
	case cell.IsText() && l.byText[cell.Index()] > 0:
		return l.byText[cell.Index()] - 1
	case cell.IsText():
		l.byText[cell.Index()] = next
	default:
		if level := l.lookupNumber(cell.Number(), next); level != next {
			return level - 1
		}
	}
	l.firstRows = append(l.firstRows, int32(row))
	return next - 1
}

// lookupNumber returns the entry of value, which it sets to next if it is new.
func (l *levelIndex) lookupNumber(value float64, next int32) int32 {
	if entry := l.findIntegerEntry(value); entry != nil {
		if *entry == 0 {
			*entry = next
		}
		return *entry
	}
	level := l.byNumber[value]
	if level == 0 {
		level, l.byNumber[value] = next, next
	}
	l.lookupCount++
	// The table replaces the map once the lookups have cost more than allocating it.
	const entriesPerLookup = 64
	c := l.column
	if span := c.Max - c.Min; l.byInteger == nil && !c.HasFractions && span < float64(min(entriesPerLookup*l.lookupCount, 4*len(c.Cells))) && span >= 0 {
		l.byInteger, l.firstInteger = make([]int32, int(span)+1), int(c.Min)
		for number, level := range l.byNumber {
			if entry := l.findIntegerEntry(number); entry != nil {
				*entry = level
			}
		}
	}
	return level
}

// findIntegerEntry returns the entry of value in byInteger, or nil.
func (l *levelIndex) findIntegerEntry(value float64) *int32 {
	if index := int(value) - l.firstInteger; uint(index) < uint(len(l.byInteger)) && float64(int(value)) == value {
		return &l.byInteger[index]
	}
	return nil
}

// countDistinct counts the distinct values of c, up to limit.
func (c *Column) countDistinct(limit int) int {
	levels := newLevelIndex(c)
	for row := 0; row < len(c.Cells) && len(levels.firstRows) < limit; row++ {
		levels.lookup(row)
	}
	return len(levels.firstRows)
}

// Factorize dictionary-encodes c, with the dictionary in order of first appearance.
func (c *Column) Factorize(ctx context.Context) (dataset.Values, error) {
	levels, values := newLevelIndex(c), dataset.Values{Codes: make([]int32, len(c.Cells))}
	if err := work.SerialFor(ctx, len(c.Cells), func(row int) { values.Codes[row] = levels.lookup(row) }); err != nil {
		return values, err
	}
	values.Dictionary = make([]string, len(levels.firstRows))
	return values, work.SerialFor(ctx, len(levels.firstRows), func(level int) {
		values.Dictionary[level] = c.Format(c.Category(int(levels.firstRows[level])))
	})
}

// hasSamePartition reports whether a and b divide the rows into the same two or more sets, as
// the name and the number of a class do.
func hasSamePartition(a, b *Column) bool {
	// Levels are numbered in order of appearance, so equal partitions have equal levels.
	levelsA, levelsB := newLevelIndex(a), newLevelIndex(b)
	for row := range a.Cells {
		if a.isPresent(row) && b.isPresent(row) && levelsA.lookup(row) != levelsB.lookup(row) {
			return false
		}
	}
	return len(levelsA.firstRows) > 1
}
