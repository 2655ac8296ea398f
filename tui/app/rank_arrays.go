package app

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"elbow/analysis/dataset"
)

// HasCandidateArrays reports whether the file of input has several representations of its rows.
func (input *Input) HasCandidateArrays() bool {
	arrays, _ := partitionArrays(input.Dataset)
	return len(arrays) > 1
}

// partitionArrays divides the arrays and vector columns in the file of data into those with the
// most frequent row count and the others. It leaves out labels, groups and test parts.
func partitionArrays(data *dataset.Dataset) (candidates, omitted []dataset.ArrayInfo) {
	arrays := slices.DeleteFunc(slices.Clone(data.LoadInfo.Arrays), func(array dataset.ArrayInfo) bool {
		isColumn := len(array.Shape) < 2 || len(array.Shape) == 2 && array.Shape[1] == 1
		return !array.IsSelected && (isColumn || isRoleArray(data, array.Name)) || len(array.Shape) == 0
	})
	if data.LoadInfo.Arrays == nil && data.Schema != nil {
		for _, column := range data.Schema.Columns {
			if column.Type == dataset.TypeVector {
				arrays = append(arrays, dataset.ArrayInfo{Name: column.Name, Shape: []int{data.Len()}})
			}
		}
	}
	// The selected array decides between row counts of equal frequency.
	votesByRowCount := map[int]float64{}
	for _, array := range arrays {
		votesByRowCount[array.Shape[0]]++
		if array.IsSelected {
			votesByRowCount[array.Shape[0]] += 0.5
		}
	}
	if len(arrays) == 0 {
		return nil, nil
	}
	modal := slices.MaxFunc(arrays, func(a, b dataset.ArrayInfo) int {
		return cmp.Compare(votesByRowCount[a.Shape[0]], votesByRowCount[b.Shape[0]])
	})
	for _, array := range arrays {
		if array.Shape[0] == modal.Shape[0] {
			candidates = append(candidates, array)
		} else {
			omitted = append(omitted, array)
		}
	}
	return candidates, omitted
}

// isRoleArray reports whether the array with that name holds the labels, the groups or a test part of data.
func isRoleArray(data *dataset.Dataset, name string) bool {
	tokens := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return data.Labels != nil && data.Labels.Name == name || data.Groups != nil && data.Groups.Name == name ||
		data.Test != nil && slices.Contains(tokens, "test")
}
