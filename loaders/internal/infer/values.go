package infer

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// ReadValues returns the cells of c in the form that a dataset.Schema stores.
func (c *Column) ReadValues(ctx context.Context) (values dataset.Values, err error) {
	if c.Type == dataset.TypeVector {
		return values, nil
	}
	if c.Type == dataset.TypeDatetime {
		c.textValues = notation.ParseDatetimes(c.Dictionary)
	}
	isText := c.Type == dataset.TypeCategorical || c.Type == dataset.TypeText
	if isText || c.textCount > 0 && (c.Role == dataset.RoleID || c.Type == dataset.TypeDatetime) {
		values, err = c.Factorize(ctx)
	}
	if !isText {
		values.Numbers = make([]float64, len(c.Cells))
		for row := range values.Numbers {
			values.Numbers[row] = c.Number(row)
		}
	}
	return values, err
}

// ReadLabels returns the classes of c, which is the label or the group. A nil c gives nil.
func (t *Table) ReadLabels(ctx context.Context, c *Column) (*dataset.Labels, error) {
	if c == nil {
		return nil, nil
	}
	if pair := c.findVersionNumbers(); pair != "" && t.opt.Spelling != config.SpellingMerge {
		t.Decide(dataset.Decision{
			Subject: pair + " in " + c.Title(), Outcome: "two classes", Rule: "version-numbers", Evidence: "both spellings occur", Flag: "--spelling merge", IsSignificant: true,
		})
		c.convertToText(dataset.TypeCategorical)
	} else if c.Type == dataset.TypeNumeric && c.textValues != nil && (c.firstInvalidRow < 0 || c.HasFractions) {
		// Formatted measurements are a numeric target, in which an invalid cell is missing.
		for index, text := range c.Dictionary {
			if !notation.IsDigitCode([]byte(text)) {
				c.canonicalCells[index] = frame.NumberCell(c.textValues[index])
			}
		}
	}
	values, err := c.Factorize(ctx)
	if err != nil {
		return nil, err
	}
	for code, text := range values.Dictionary {
		if t.opt.Encoding != "" && strings.ContainsRune(text, '\uFFFD') {
			row := slices.Index(values.Codes, int32(code))
			return nil, fmt.Errorf("%s: the label %s does not decode; use another --encoding", t.Locate(row), message.Quote(text))
		}
		if c.Type == dataset.TypeBoolean && c.textCount == 0 {
			values.Dictionary[code] = strconv.FormatBool(text != "0")
		}
	}
	var declaredType dataset.ColumnType
	if c.Declared.IsContinuous {
		declaredType = dataset.TypeNumeric
	} else if c.Declared.Type == dataset.TypeCategorical {
		declaredType = dataset.TypeCategorical
	}
	labels, missingCount := dataset.NewDeclaredLabels(t.Key(c.Index), values.Dictionary, declaredType), 0
	for row, code := range values.Codes {
		if code == dataset.MissingCode {
			missingCount++
		} else {
			values.Codes[row] = labels.ClassIndices[code]
		}
	}
	labels.ClassIndices = values.Codes
	if missingCount > 0 && len(labels.Classes) > 0 {
		consequence := "KNN excludes them"
		if c == t.Group {
			consequence = "each forms its own group"
		}
		row := slices.Index(values.Codes, dataset.MissingCode)
		t.Warnf("%s is missing in %d of %d rows, first as %s on %s: %s",
			c.Title(), missingCount, len(values.Codes), message.Quote(c.Format(c.Cells[row])), t.Locate(row), consequence)
	}
	return labels, nil
}

// findVersionNumbers returns two spellings of one fraction in c, such as "3.1 and 3.10", if c has
// few enough values to be classes. Otherwise it returns "".
func (c *Column) findVersionNumbers() string {
	if c.Type != dataset.TypeNumeric || !c.HasFractions || c.textValues == nil || c.countDistinct(dataset.MaxClassCodes+1) > dataset.MaxClassCodes {
		return ""
	}
	for index, text := range c.Dictionary {
		number := frame.NumberCell(c.textValues[index])
		if hasFraction(number) && strings.TrimRight(text, "0") == c.Format(number) && slices.Contains(c.Cells, number) {
			return c.Format(number) + " and " + text
		}
	}
	return ""
}
