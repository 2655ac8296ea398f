// Package verbatim finds identifiers and texts that a synthetic table copies from the real one.
package verbatim

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/internal/hypothesis"
)

const (
	significanceLevel = 1e-3
	// minRateRatio is how many times the chance rate the rate of matches must be.
	minRateRatio = 3
	// minMatchCount is the smallest number of distinct values that is a leak.
	minMatchCount = 3
	// maxMeanGroupSize is the size up to which a group is an individual, whose rows may repeat
	// an identifier. Larger groups are categories, such as sites.
	maxMeanGroupSize = 20
)

// Result is the outcome for one column.
type Result struct {
	Name string
	// Matches has the synthetic rows whose value belongs to exactly one real individual.
	Matches []Match
	// Share is the share of the synthetic values that are in Matches, and ChanceShare the share
	// that is expected without copying.
	Share, ChanceShare float64
	// The shares of missing cells.
	RealMissingRate, MissingRate float64
	PValue                       float64
	IsLeak                       bool
}

// Match has the indices of a synthetic and a real sample with the same value.
type Match struct{ Index, RealIndex int }

// Compare returns a result for each identifier, group, text and long-number column of training
// that candidate has too.
func Compare(ctx context.Context, training, candidate *dataset.Dataset) (results []Result, err error) {
	if training.Schema == nil {
		return nil, nil
	}
	for index, column := range training.Schema.Columns {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		isText := column.Type == dataset.TypeText || column.Type == dataset.TypeCategorical
		isIdentifying := column.Role == dataset.RoleID || column.Role == dataset.RoleGroup || column.Role == dataset.RoleIgnored && isText ||
			isLongNumber(training, &column)
		candidateIndex := candidate.Schema.Find(column.Name)
		if !isIdentifying || candidateIndex < 0 || columns.IsIgnoredByUser(training, column.Name) {
			continue
		}
		realValues, syntheticValues := countValues(training, index), countValues(candidate, candidateIndex)
		if realValues != nil && syntheticValues != nil {
			results = append(results, compareValues(column.Name, realValues, syntheticValues))
		}
	}
	return results, nil
}

// isLongNumber reports whether most of the first rows of a numeric feature are integers of nine or
// more digits, as phone and account numbers are.
func isLongNumber(set *dataset.Dataset, column *dataset.Column) bool {
	const sampleSize, minValue = 20, 1e8
	if set.Kind != dataset.Table || column.Role != dataset.RoleFeature || column.Type != dataset.TypeNumeric || column.FeatureCount != 1 {
		return false
	}
	rowCount, longCount, cell := min(sampleSize, set.Len()), 0, make([]float64, 1)
	for row := range rowCount {
		if value := set.X.RowSegment(row, column.FirstFeature, cell)[0]; value >= minValue && value == math.Trunc(value) {
			longCount++
		}
	}
	return 2*longCount > rowCount
}

// valueCounts holds the text of one column.
type valueCounts struct {
	// texts has each row's value in lower case, or "" if it is missing.
	texts        []string
	occurrences  map[string]occurrence
	presentCount int
	// individualCount is the sum of occurrence.individualCount.
	individualCount int
}

// occurrence counts the rows or the groups that have one value.
type occurrence struct{ firstRow, individualCount int }

// countValues returns nil if the column does not have one value per sample.
func countValues(set *dataset.Dataset, index int) *valueCounts {
	values := set.ColumnValues(index)
	if values.Len() != set.Len() {
		return nil
	}
	type groupValue struct {
		group int32
		text  string
	}
	hasIndividuals := set.Groups != nil && set.Len() <= maxMeanGroupSize*len(set.Groups.Classes)
	seen := map[groupValue]bool{}
	c := &valueCounts{texts: make([]string, set.Len()), occurrences: make(map[string]occurrence, len(values.Dictionary))}
	for row := range c.texts {
		text := strings.ToLower(values.Format(row, set.Schema.Columns[index].Type))
		if text == "" {
			continue
		}
		c.texts[row] = text
		c.presentCount++
		if hasIndividuals {
			key := groupValue{set.Groups.ClassIndices[row], text}
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		o, found := c.occurrences[text]
		if !found {
			o.firstRow = row
		}
		o.individualCount++
		c.occurrences[text] = o
		c.individualCount++
	}
	return c
}

// listDistinct returns the distinct values in order of first occurrence.
func (c *valueCounts) listDistinct() (distinct []string) {
	for row, text := range c.texts {
		if text != "" && c.occurrences[text].firstRow == row {
			distinct = append(distinct, text)
		}
	}
	return distinct
}

// countDoubletons returns the number of values of exactly two individuals that other lacks.
// other may be nil.
func (c *valueCounts) countDoubletons(other map[string]occurrence) (count float64) {
	for text, o := range c.occurrences {
		if o.individualCount == 2 && other[text].individualCount == 0 {
			count++
		}
	}
	return count
}

func compareValues(name string, realValues, synthetic *valueCounts) Result {
	result := Result{
		Name:            name,
		RealMissingRate: 1 - float64(realValues.presentCount)/float64(len(realValues.texts)),
		MissingRate:     1 - float64(synthetic.presentCount)/float64(len(synthetic.texts)),
		PValue:          1,
	}
	var distinctMatches float64
	for row, text := range synthetic.texts {
		if o := realValues.occurrences[text]; o.individualCount == 1 {
			result.Matches = append(result.Matches, Match{row, o.firstRow})
			if synthetic.occurrences[text].firstRow == row {
				distinctMatches++
			}
		}
	}
	if distinctMatches == 0 {
		return result
	}
	result.Share = float64(len(result.Matches)) / float64(synthetic.presentCount)
	realCount, syntheticCount := float64(realValues.individualCount), float64(synthetic.individualCount)

	// A new value equals a real singleton at the Good-Turing rate, or at the rate of the format.
	doubletons := realValues.countDoubletons(nil)
	distinct := realValues.listDistinct()
	format := fitFormat(distinct)
	chanceRate := max(2*doubletons/realCount, min(1, float64(len(distinct))*format.collisionRate))
	if isCounter(distinct) {
		chanceRate = 1
	}
	result.ChanceShare = chanceRate
	if distinctMatches < minMatchCount || distinctMatches <= minRateRatio*chanceRate*float64(len(synthetic.occurrences)) {
		return result
	}

	// By chance, a pair of equal values is as likely to be any pair of individuals. The second
	// test also counts the pairs within the synthetic set, which a poor generator inflates.
	crossPairs := realCount * syntheticCount
	realPairs, syntheticPairs := realCount*realCount/2, syntheticCount*syntheticCount/2
	pValues := []float64{
		computeBinomialTail(distinctMatches, doubletons, crossPairs/(crossPairs+realPairs)),
		computeBinomialTail(distinctMatches, doubletons+synthetic.countDoubletons(realValues.occurrences),
			crossPairs/(crossPairs+realPairs+syntheticPairs)),
	}
	if len(distinct) == realValues.individualCount {
		pValues = append(pValues, distuv.Poisson{Lambda: crossPairs * format.maxCollisionRate}.Survival(distinctMatches-1))
	}
	result.PValue = math.Exp(hypothesis.CorrectBonferroni(math.Log(max(0, slices.Min(pValues))), len(pValues)))
	result.IsLeak = result.PValue < significanceLevel
	return result
}

// computeBinomialTail returns the probability of at least that many successes in
// successes+failures trials.
func computeBinomialTail(successes, failures, probability float64) float64 {
	return distuv.Binomial{N: successes + failures, P: 1 - probability}.CDF(failures)
}
