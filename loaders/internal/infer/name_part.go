package infer

import (
	"fmt"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
)

var (
	// tokenPattern splits rec_S00_1 into rec, S00 and 1, and S01T3 into S01 and T3.
	tokenPattern = notation.LazyRegexp(`\pL+\d*|\d+`)
	// namePartPattern matches name[1:2], the key of the column with those tokens of the column name.
	namePartPattern = notation.LazyRegexp(`^(.+)\[(\d):(\d)\]$`)
)

// findGroupInRowName selects a run of tokens in the row names that identifies individuals. It adds
// a column for that run to the table.
func findGroupInRowName(t *Table) []dataset.Decision {
	const maxTokens, sampleSize = 6, 1000
	isCandidate := func(c *Column) bool {
		isProse := c.isFreeText && strings.Contains(c.Text(0), " ")
		return t.needsGroup() && c.isRowName() && c.textCount > 0 && !isProse
	}
	for _, c := range t.filterColumns(isCandidate) {
		tokenCount := min(maxTokens, len(tokenPattern().FindAllString(c.Text(0), maxTokens)))
		for end := 1; end <= tokenCount; end++ {
			for _, start := range slices.Compact([]int{0, end - 1}) {
				if tokenCount == 1 || !t.mayIdentifyGroups(extractNameParts(c, start, end, min(sampleSize, t.RowCount()))) {
					continue
				}
				part := t.newNamePartColumn(c, start, end)
				if evidence := t.findGroupEvidence(part); evidence != "" {
					t.appendColumn(part)
					return markSignificant([]dataset.Decision{decide(part, dataset.RoleGroup, "the %s of %s; %s", part.Text(0), c.Text(0), evidence)})
				}
			}
		}
	}
	return nil
}

// mayIdentifyGroups is a fast necessary condition on the parts of the first rows: some repeat, and
// either they name subjects or their labels rarely change. One wrong label makes two changes.
func (t *Table) mayIdentifyGroups(parts []string) bool {
	lastRows, changeCount := map[string]int{}, 0
	for row, part := range parts {
		last, found := lastRows[part]
		if found && (t.Label == nil || t.Label.Category(row) != t.Label.Category(last) && t.Label.isPresent(row) && t.Label.isPresent(last)) {
			changeCount++
		}
		lastRows[part] = row
	}
	repeatCount := len(parts) - len(lastRows)
	return repeatCount > 0 && (findSubject(parts[0]) != "" || float64(changeCount) <= 2*maxLabelNoise*float64(repeatCount))
}

// extractNameParts returns the tokens in [start, end) of each of the first rowCount cells of c.
func extractNameParts(c *Column, start, end, rowCount int) []string {
	parts := make([]string, rowCount)
	for row := range parts {
		name := c.Text(row)
		if spans := tokenPattern().FindAllStringIndex(name, end); start < len(spans) {
			parts[row] = name[spans[start][0]:spans[len(spans)-1][1]]
		}
	}
	return parts
}

func (t *Table) newNamePartColumn(c *Column, start, end int) *Column {
	name := fmt.Sprintf("%s[%d:%d]", c.Key, start, end)
	part := &Column{Column: frame.NewUntypedColumn(name, extractNameParts(c, start, end, t.RowCount())), Key: name, Index: len(t.Columns), Role: dataset.RoleID}
	part.firstInvalidRow, part.firstMalformedRow = -1, -1
	part.countCells()
	part.convertToText(dataset.TypeCategorical)
	return part
}

func (t *Table) appendColumn(c *Column) {
	t.Columns, t.Table.Columns = append(t.Columns, c), append(t.Table.Columns, c.Column)
	t.columnByKey[c.Key] = c
}

// lookupColumn returns the column with the given key, or nil. A key such as name[0:2] adds a column.
func (t *Table) lookupColumn(key string) *Column {
	if c := t.columnByKey[key]; c != nil || !strings.HasSuffix(key, "]") {
		return c
	}
	match := namePartPattern().FindStringSubmatch(key)
	if match == nil || t.columnByKey[match[1]] == nil {
		return nil
	}
	part := t.newNamePartColumn(t.columnByKey[match[1]], int(match[2][0]-'0'), int(match[3][0]-'0'))
	t.appendColumn(part)
	return part
}

var geneIDPattern = notation.LazyRegexp(`^ENS[A-Z]*[GT]\d{11}|^\w+_at$|^ILMN_\d+$|^cg\d{8}$|^FBgn\d{7}$`)

// warnGenesInRows suggests transposing a tall table whose row names are genes or probes.
func (t *Table) warnGenesInRows() {
	const minRows, minRowsPerColumn = 200, 5
	if t.opt.Transpose || t.opt.HasRecordings() || t.Label != nil || t.RowCount() < max(minRows, minRowsPerColumn*len(t.Columns)) {
		return
	}
	for _, c := range t.RowNameColumns() {
		if hasWord(c.Name, "gene", "genes", "geneid", "symbol", "probe", "transcript", "ensembl") || geneIDPattern().MatchString(c.Text(0)) {
			t.Decide(dataset.Decision{
				Subject: "rows", Outcome: "samples", Rule: "genes-in-rows", Flag: "--transpose", IsSignificant: true,
				Evidence: "the default, although " + c.Title() + " looks like genes, so the samples may be in the columns",
			})
			return
		}
	}
}
