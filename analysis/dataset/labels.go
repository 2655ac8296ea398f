package dataset

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Unlabeled is the entry of Labels.ClassIndices for a sample whose label is missing.
const Unlabeled int32 = -1

// Labels assigns a class to each sample. It also represents groups and regression targets.
type Labels struct {
	// Name is the column, array or file that is the source of the labels.
	Name string
	// Classes are the distinct labels: sorted by value if all are numbers, and as text otherwise.
	Classes []string
	// Values holds each class as a number. It is nil unless all are numbers.
	Values []float64
	// ClassIndices indexes Classes for each sample, or is Unlabeled.
	ClassIndices []int32
	// DeclaredType is TypeCategorical if the file declares classes, TypeNumeric if it declares a
	// regression target, and otherwise empty.
	DeclaredType ColumnType
}

// NewLabels encodes texts, which has one label for each sample and "" for a missing label. If all
// labels are numbers, equal values ("1" and "1.0e+00") form one class.
func NewLabels(name string, texts []string) *Labels { return NewDeclaredLabels(name, texts, "") }

// NewDeclaredLabels is NewLabels with a DeclaredType. Declared classes are never merged: if two
// have equal values ("1.1" and "1.10"), all are text.
func NewDeclaredLabels(name string, texts []string, declaredType ColumnType) *Labels {
	labels := &Labels{Name: name, DeclaredType: declaredType, ClassIndices: make([]int32, len(texts))}
	codeByText := map[string]int32{"": Unlabeled}
	var distinct []distinctLabel
	for i, text := range texts {
		code, seen := codeByText[text]
		if !seen {
			code = int32(len(distinct))
			codeByText[text] = code
			distinct = append(distinct, distinctLabel{text: text, code: code})
		}
		labels.ClassIndices[i] = code
	}
	isNumeric := parseNumbers(distinct, declaredType == TypeCategorical)
	slices.SortFunc(distinct, func(a, b distinctLabel) int {
		if isNumeric && a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		return strings.Compare(a.text, b.text)
	})
	classByCode := make([]int32, len(distinct))
	for k, label := range distinct {
		if k == 0 || label.text != distinct[k-1].text {
			labels.Classes = append(labels.Classes, label.text)
			if isNumeric {
				labels.Values = append(labels.Values, label.value)
			}
		}
		classByCode[label.code] = int32(len(labels.Classes) - 1)
	}
	remapClasses(labels.ClassIndices, classByCode)
	return labels
}

// remapClasses replaces each class in classIndices by mapping[class], except for Unlabeled.
func remapClasses(classIndices, mapping []int32) {
	for i, class := range classIndices {
		if class != Unlabeled {
			classIndices[i] = mapping[class]
		}
	}
}

// distinctLabel is one distinct label text. code is its index in order of first occurrence.
type distinctLabel struct {
	text  string
	value float64
	code  int32
}

// parseNumbers reports whether all labels are finite numbers, and with mustBeDistinct distinct
// ones. If so, it sets each value and replaces each text by its canonical decimal form.
func parseNumbers(labels []distinctLabel, mustBeDistinct bool) bool {
	isSeen := map[float64]bool{}
	for k := range labels {
		value, err := strconv.ParseFloat(labels[k].text, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) || isSeen[value] {
			return false
		}
		if mustBeDistinct {
			isSeen[value] = true
		}
		labels[k].value = value
	}
	if hasVersionNumbers(labels) {
		return false
	}
	for k, label := range labels {
		// Above 2^53, distinct integers can round to one float64, so their original text is kept.
		if math.Abs(label.value) < 1<<53 {
			labels[k].text = strconv.FormatFloat(label.value+0, 'f', -1, 64)
		}
	}
	return true
}

// hasVersionNumbers reports whether two labels differ only in trailing zeros after a fraction, as
// the versions 3.1 and 3.10 do.
func hasVersionNumbers(labels []distinctLabel) bool {
	return len(labels) <= MaxClassCodes && slices.ContainsFunc(labels, func(label distinctLabel) bool {
		trimmed := strings.TrimRight(label.text, "0")
		isTrimmed := func(other distinctLabel) bool { return other.text == trimmed && other.value == label.value }
		return trimmed != label.text && slices.ContainsFunc(labels, isTrimmed)
	})
}

// Select returns the labels of the samples at rows, with Classes unchanged. It returns nil if l is nil.
func (l *Labels) Select(rows []int32) *Labels {
	if l == nil {
		return nil
	}
	view := *l
	view.ClassIndices = Gather(l.ClassIndices, rows)
	return &view
}

// Text returns the label of sample i, or "" if it has none.
func (l *Labels) Text(i int) string {
	if l == nil || l.ClassIndices[i] == Unlabeled {
		return ""
	}
	return l.Classes[l.ClassIndices[i]]
}

// CountClasses returns the number of samples in each class.
func (l *Labels) CountClasses() []int {
	counts := make([]int, len(l.Classes))
	for _, class := range l.ClassIndices {
		if class != Unlabeled {
			counts[class]++
		}
	}
	return counts
}

// UnifyClasses re-encodes parts with the union of their classes, matched as in NewLabels.
// The result is nil where a part is nil.
func UnifyClasses(parts ...*Labels) []*Labels {
	var names []string
	var declaredType ColumnType
	for _, part := range parts {
		if part != nil {
			names = append(names, part.Classes...)
			declaredType = cmp.Or(declaredType, part.DeclaredType)
		}
	}
	union := NewDeclaredLabels("", names, declaredType)
	mapping := union.ClassIndices
	unified := make([]*Labels, len(parts))
	for i, part := range parts {
		if part == nil {
			continue
		}
		classIndices := slices.Clone(part.ClassIndices)
		remapClasses(classIndices, mapping)
		unified[i] = &Labels{Name: part.Name, Classes: union.Classes, Values: union.Values, ClassIndices: classIndices, DeclaredType: declaredType}
		mapping = mapping[len(part.Classes):]
	}
	return unified
}
