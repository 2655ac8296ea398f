package array

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"elbow/analysis/dataset"
)

// ReadTexts returns a label for each row: its only element, or the index of its one-hot element.
func (a *Array) ReadTexts(ctx context.Context) (texts []string, err error) {
	err = a.visitTexts(ctx, func(text string) { texts = append(texts, text) })
	return texts, err
}

// ReadLabels returns ReadTexts as classes, without storing a string for each row.
func (a *Array) ReadLabels(ctx context.Context, name string) (*dataset.Labels, error) {
	var distinct []string
	var indices []int32
	indexByText := map[string]int32{}
	err := a.visitTexts(ctx, func(text string) {
		index, found := indexByText[text]
		if !found {
			index = int32(len(distinct))
			indexByText[text] = index
			distinct = append(distinct, text)
		}
		indices = append(indices, index)
	})
	return dataset.NewLabels(name, distinct).Select(indices), err
}

func (a *Array) visitTexts(ctx context.Context, visit func(string)) error {
	const bytesPerText = 32
	if err := a.checkReadable(ctx, a.RowCount(), bytesPerText); err != nil {
		return err
	}
	isValid := !a.IsRecord()
	var decodeErr error
	err := a.visitRows(ctx, nil, func(storage *Storage, raw []byte) {
		if a.RowWidth() == 1 {
			text, err := storage.DType.DecodeText(raw)
			decodeErr = cmp.Or(decodeErr, err)
			visit(text)
		} else if isValid {
			index := findOneHotIndex(storage.DType, raw)
			isValid = index >= 0
			visit(strconv.Itoa(index))
		}
	})
	if err == nil && !isValid {
		err = fmt.Errorf("labels of shape %s are neither one value per row nor one-hot; --label none ignores them", a.FormatShape())
	}
	return cmp.Or(err, decodeErr)
}

// findOneHotIndex returns the index of the only 1 among zeros, or -1.
func findOneHotIndex(t DType, raw []byte) int {
	index := -1
	for j := 0; j < len(raw)/t.Size && t.isNumeric(); j++ {
		value := t.decodeNumber(raw[j*t.Size:])
		if value == 1 && index < 0 {
			index = j
		} else if value != 0 {
			return -1
		}
	}
	return index
}
