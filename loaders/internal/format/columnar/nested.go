package columnar

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// nestedGroup is consecutive leaves that together encode one value, and so are no columns by themselves.
type nestedGroup struct {
	// suffixes are the ends of the names of the leaves, after a common name.
	suffixes []string
	// combine returns the columns of the group called name.
	combine func(name string, leaves []*Leaf) ([]*frame.Column, error)
}

var nestedGroups = []nestedGroup{
	{[]string{".type", ".size", ".indices", ".values"}, combineSparkVectors},
	{[]string{".key_value.key", ".key_value.value"}, expandMap},
	{[]string{".map.key", ".map.value"}, expandMap}, // the names that Hive and Impala write
}

// match reports whether leaves start with g, and returns the name of the group.
func (g nestedGroup) match(leaves []*Leaf) (name string, ok bool) {
	name = strings.TrimSuffix(leaves[0].Column.Name, g.suffixes[0])
	hasSuffix := func(leaf *Leaf, suffix string) bool {
		return leaf.Column.Name == name+suffix && leaf.listDepth <= 1
	}
	return name, len(leaves) >= len(g.suffixes) && slices.EqualFunc(leaves[:len(g.suffixes)], g.suffixes, hasSuffix) && leaves[len(g.suffixes)-1].IsList()
}

// findNestedGroup returns the group that leaves start with, or nil.
func findNestedGroup(leaves []*Leaf) (group *nestedGroup, name string) {
	for i := range nestedGroups {
		if name, ok := nestedGroups[i].match(leaves); ok {
			return &nestedGroups[i], name
		}
	}
	return nil, ""
}

// markNestedLeaves makes the leaves of each nested group keep their lists as items.
func markNestedLeaves(leaves []*Leaf) {
	for j := range leaves {
		if group, _ := findNestedGroup(leaves[j:]); group != nil {
			for _, leaf := range leaves[j:][:len(group.suffixes)] {
				leaf.keepsItems, leaf.IsFloat32 = true, false
			}
		}
	}
}

// combineLeaves returns the columns that leaves encode. The leaves of a map with nested values
// are ignored, because the position of an entry has no meaning.
func combineLeaves(leaves []*Leaf) (columns []*frame.Column, err error) {
	for len(leaves) > 0 {
		group, name := findNestedGroup(leaves)
		if group == nil {
			if column := leaves[0].Column; leaves[0].IsList() && (strings.Contains(column.Name, ".key_value.") || strings.Contains(column.Name, ".map.")) {
				column.Declared.Role = dataset.RoleIgnored
			}
			columns, leaves = append(columns, leaves[0].Column), leaves[1:]
			continue
		}
		combined, err := group.combine(name, leaves[:len(group.suffixes)])
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", message.Quote(name), err)
		}
		columns, leaves = append(columns, combined...), leaves[len(group.suffixes):]
	}
	return columns, nil
}

// combineSparkVectors decodes Spark's VectorUDT. Type 0 is sparse, with a size and indices, and
// type 1 is dense.
func combineSparkVectors(name string, leaves []*Leaf) ([]*frame.Column, error) {
	types, sizes, indices, values := leaves[0].Column.Cells, leaves[1].Column.Cells, leaves[2].items, leaves[3].items
	if len(sizes) != len(types) || len(indices) != len(types) || len(values) != len(types) {
		return nil, errors.New("its fields do not have the types of a Spark vector")
	}
	lengths, totalLength := make([]int, len(types)), 0.0
	for row := range lengths {
		lengths[row] = len(values[row])
		if types[row].Number() == 0 && sizes[row].IsNumber() {
			lengths[row] = int(max(0, min(sizes[row].Number(), source.MaxColumns)))
		}
		totalLength += float64(lengths[row])
	}
	if err := source.CheckMemory(8 * totalLength); err != nil {
		return nil, err
	}
	column := &frame.Column{Name: name, Declared: frame.Declaration{Type: dataset.TypeVector}, Cells: types}
	for row, vectorType := range types {
		if !vectorType.IsNumber() {
			continue
		}
		vector := make([]float64, lengths[row])
		for k, value := range values[row] {
			index := float64(k)
			if vectorType.Number() == 0 && k < len(indices[row]) {
				index = indices[row][k].Number()
			}
			if isValid := index >= 0 && index < float64(len(vector)); !isValid {
				return nil, fmt.Errorf("a Spark vector of size %d has the index %g", len(vector), index)
			}
			vector[int(index)] = value.Number()
		}
		column.Cells[row] = column.InternVector(frame.Vector{Float64: vector})
	}
	return []*frame.Column{column}, nil
}

// expandMap returns a column "name.key" for each key of a MAP, in the order of the keys' texts.
func expandMap(name string, leaves []*Leaf) ([]*frame.Column, error) {
	const maxKeys = 10_000
	keys, values := leaves[0], leaves[1]
	rowCount := len(values.items)
	columnByKey := map[frame.Cell]*frame.Column{}
	var columns []*frame.Column
	var memory source.MemoryTracker
	for row, rowKeys := range keys.items {
		for k, key := range rowKeys[:min(len(rowKeys), len(values.items[row]))] {
			column := columnByKey[key]
			if column == nil {
				if len(columns) == maxKeys {
					return nil, fmt.Errorf("the map has over %d different keys", maxKeys)
				}
				if err := memory.Add(8 * rowCount); err != nil {
					return nil, err
				}
				column = &frame.Column{Name: name + "." + keys.Column.Format(key), Cells: slices.Repeat([]frame.Cell{frame.MissingCell}, rowCount)}
				column.Declared.Type = values.ItemType
				columnByKey[key] = column
				columns = append(columns, column)
			}
			column.Cells[row] = values.items[row][k]
			if column.Cells[row].IsText() {
				column.Cells[row] = column.InternText([]byte(values.Column.Format(column.Cells[row])))
			}
		}
	}
	slices.SortFunc(columns, func(a, b *frame.Column) int { return strings.Compare(a.Name, b.Name) })
	return columns, nil
}
