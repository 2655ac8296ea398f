package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
)

// Samples is the evidence for what one row of a matrix represents.
type Samples struct {
	X            dataset.Matrix
	FeatureNames []string
	// Axes is the shape of one row of an array with three or more axes, and is otherwise nil.
	Axes []int
	// IsUint8 says that the file stores unsigned bytes.
	IsUint8     bool
	IsEmbedding bool
	// IsSeries says that the format or the file name declares series.
	IsSeries bool
}

// kindRule recognizes one kind of sample.
type kindRule struct {
	name string
	kind dataset.Kind
	// evidence is reported as significant if it is not empty.
	evidence string
	matches  func(s Samples) bool
}

// kindRules is in order of precedence. Samples that match none are a table.
var kindRules = []kindRule{
	{"declared-series", dataset.Series, "", func(s Samples) bool { return s.IsSeries }},
	{"symmetric-matrices", dataset.Graphs, "every matrix is symmetric or triangular", func(s Samples) bool { return IsGraphStack(s.X, s.Axes) }},
	{"image-axes", dataset.Images, "", func(s Samples) bool { return len(s.Axes) == 3 || len(s.Axes) == 2 && s.IsUint8 }},
	{"square-planes", dataset.Images, "each sample is a square matrix", func(s Samples) bool { return len(s.Axes) == 2 && s.Axes[0] == s.Axes[1] }},
	{"series-axes", dataset.Series, "", func(s Samples) bool { return len(s.Axes) == 2 }},
	{"pixel-columns", dataset.Images, "the columns are the pixels of a square", hasPixelColumns},
}

// DetectKind decides what each sample is.
func DetectKind(s Samples) (dataset.Kind, []dataset.Decision) {
	for _, rule := range kindRules {
		if rule.matches(s) {
			decision := dataset.Decision{Subject: "kind", Outcome: string(rule.kind), Rule: rule.name, Evidence: rule.evidence, Flag: "--kind", IsSignificant: rule.evidence != ""}
			decision.Evidence = cmp.Or(rule.evidence, "the shape that the file declares")
			return rule.kind, []dataset.Decision{decision}
		}
	}
	return dataset.Table, nil
}

func hasPixelColumns(s Samples) bool {
	const minImageSide = 16
	side, stem := squareSide(s.X.Cols()), findNumberedStem(s.FeatureNames)
	_, isUint8 := s.X.StoredRows[uint8]()
	return s.Axes == nil && !s.IsEmbedding && side >= 2 && (isPixelName(stem) || isUint8 && side >= minImageSide && (s.FeatureNames == nil || stem != ""))
}

// squareSide returns the integer square root of count, or 0 if count is not a perfect square.
func squareSide(count int) int {
	if side := int(math.Sqrt(float64(count))); side*side == count {
		return side
	}
	return 0
}

// DetectImageShape returns the shape of an image in s, and whether its channels come first.
func DetectImageShape(s Samples, layout config.Layout) (shape dataset.Shape, isChannelsFirst bool, err error) {
	const maxChannels, rgbChannels = 4, 3
	width, axes := s.X.Cols(), s.Axes
	switch {
	case len(axes) == 2:
		return dataset.Shape{Height: axes[0], Width: axes[1], Channels: 1}, false, nil
	case len(axes) == 3 && (layout == config.FeaturesFirst || layout == "" && axes[0] < axes[2] && (axes[0] <= maxChannels || axes[1] == axes[2])):
		return dataset.Shape{Height: axes[1], Width: axes[2], Channels: axes[0]}, true, nil
	case len(axes) == 3:
		return dataset.Shape{Height: axes[0], Width: axes[1], Channels: axes[2]}, false, nil
	}
	for _, channels := range []int{1, rgbChannels} {
		if side := squareSide(width / channels); side > 0 && width%channels == 0 {
			return dataset.Shape{Height: side, Width: side, Channels: channels}, layout == config.FeaturesFirst, nil
		}
	}
	return shape, false, fmt.Errorf("%d values per row do not form a square image; see --kind, --label and --ignore", width)
}

// AreTimeSteps reports whether columns with these names can be the steps of one quantity: they
// are unnamed, numbered, dates or months.
func AreTimeSteps(names []string) bool {
	isOther := func(name string) bool {
		_, isNumber := notation.ParseFloat([]byte(name))
		return !isNumber && !notation.IsDatetime(name) && !notation.IsDatetime(name+" 1")
	}
	return findNumberedStem(names) != "" || !slices.ContainsFunc(names, isOther)
}

// IsUCRTable reports whether a file is a headerless table of series with the label first, as the
// UCR archive writes it.
func IsUCRTable(name string, table *frame.Table) bool {
	const minSteps = 8
	if !IsUCRName(name) || table.HasNames() || len(table.Columns) <= minSteps {
		return false
	}
	textColumns := slices.DeleteFunc(slices.Clone(table.Columns), func(c *frame.Column) bool { return !c.Cells[0].IsText() })
	first := table.Columns[0]
	return len(textColumns) <= 1 && !slices.ContainsFunc(first.Cells, func(cell frame.Cell) bool { return strings.Contains(first.Format(cell), ".") })
}

// IsUCRARFF reports whether a table is a UCR series in ARFF, whose steps are numbered attributes.
func IsUCRARFF(name string, table *frame.Table, featureNames []string) bool {
	return IsUCRName(name) && table.Columns[len(table.Columns)-1].Declared.IsDefaultLabel && findNumberedStem(featureNames) != ""
}

// SelectSampleColumns returns the columns that are the samples of a transposed table, and the
// feature name in each row. The other columns annotate the features: an id, or mostly text.
func SelectSampleColumns(table *frame.Table) (samples []*frame.Column, featureNames []string) {
	featureNames = make([]string, table.RowCount())
	hasNames := false
	for j, column := range table.Columns {
		textCount := len(slices.DeleteFunc(slices.Clone(column.Cells), func(cell frame.Cell) bool { return !cell.IsText() || notation.IsMissing(column.Format(cell)) }))
		isID := j == 0 && table.HasNames() && (column.Name == "" || isIDName(column.Name) || mayBeIDName(column.Name) && !hasWord(column.Name, "sample", "case", "obs"))
		if !isID && 2*textCount <= len(column.Cells) && column.Declared.Role != dataset.RoleID {
			samples = append(samples, column)
		} else if !hasNames {
			hasNames = true
			for row, cell := range column.Cells {
				featureNames[row] = column.Format(cell)
			}
		}
	}
	return samples, featureNames
}

// TrimPadding removes the trailing missing steps of each series. It returns nil unless at least
// two series are padded and one of them by at least two steps.
func TrimPadding(series [][]float64, channelCount int) [][]float64 {
	trimmed, paddedCount, maxPadding := make([][]float64, len(series)), 0, 0
	for i, values := range series {
		end := len(values)
		for end > channelCount && !slices.ContainsFunc(values[end-channelCount:end], func(v float64) bool { return !math.IsNaN(v) }) {
			end -= channelCount
		}
		trimmed[i] = values[:end]
		if end < len(values) {
			paddedCount++
			maxPadding = max(maxPadding, (len(values)-end)/channelCount)
		}
	}
	if paddedCount < 2 || maxPadding < 2 {
		return nil
	}
	return trimmed
}
