package infer

import (
	"cmp"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// GraphFileKey is equal for the files of one population, in whichever directory they are.
func GraphFileKey(path string) string { return ShardKey(filepath.Base(path)) + Extension(path) }

// HasFileNameColumn reports whether the name of a column of table denotes files.
func HasFileNameColumn(table *frame.Table) bool {
	return slices.ContainsFunc(table.Names(), func(name string) bool { return hasWord(name, "file", "filename", "path") })
}

var bidsSubjectPattern = notation.LazyRegexp(`(?:^|[/_])(sub-[a-zA-Z0-9]+)`)

// ExtractPathColumns returns the covariates that paths contain: "subject" if each has a BIDS
// subject, and "folder" if their first directories differ.
func ExtractPathColumns(paths []string) (columns []*frame.Column) {
	subjects, directories := make([]string, len(paths)), make([]string, len(paths))
	for i, path := range paths {
		if strings.Contains(path, "sub-") {
			if match := bidsSubjectPattern().FindStringSubmatch(path); match != nil {
				subjects[i] = match[1]
			}
		}
		directory, _, found := strings.Cut(path, "/")
		if found && directory != subjects[i] && !isOneOf(directory, "train", "test", "val", "valid") {
			directories[i] = directory
		}
	}
	if !slices.Contains(subjects, "") {
		columns = append(columns, frame.NewUntypedColumn("subject", subjects))
	}
	if !slices.Contains(directories, "") && slices.Min(directories) != slices.Max(directories) {
		columns = append(columns, frame.NewUntypedColumn("folder", directories))
	}
	for _, column := range columns {
		column.Declared.IsPartition = true
	}
	return columns
}

// wordSpan is a run of words in a path. Those in its directories have a negative start.
type wordSpan struct{ start, length int }

// anySpan stands for the only part of a path that matches, wherever it is.
var anySpan = wordSpan{start: math.MinInt}

// PathIndex maps, for each path, the JoinKey of each run of words to its positions.
type PathIndex []map[string][]wordSpan

// NewPathIndex indexes the runs of up to four words, and the prefixes of each path and base name.
func NewPathIndex(paths []string) PathIndex {
	const maxSpanLength = 4
	index := make(PathIndex, len(paths))
	for i, name := range paths {
		words := strings.FieldsFunc(name, isSeparator)
		baseStart := len(strings.FieldsFunc(path.Dir(name), isSeparator))
		index[i] = map[string][]wordSpan{}
		for start := range words {
			for end := start + 1; end <= len(words) && (end-start <= maxSpanLength || start == 0 || start == baseStart); end++ {
				key := joinWords(words[start:end])
				index[i][key] = append(index[i][key], wordSpan{start - baseStart, end - start})
			}
		}
	}
	return index
}

// PathMatch is a way to join the rows of a table to paths.
type PathMatch struct {
	Column int
	// Rows has the matching rows of each path, and MatchedCount counts the paths that have any.
	Rows         [][]int32
	MatchedCount int

	// distinctCount counts the keys that match, availableCount those in the column, and keyBytes
	// adds up the length of the key of each path.
	distinctCount, availableCount, keyBytes int
}

func (m PathMatch) isBetterThan(other PathMatch) bool {
	return cmp.Or(m.distinctCount-other.distinctCount, m.MatchedCount-other.MatchedCount, m.keyBytes-other.keyBytes) > 0
}

// MatchTable finds the column of table that matches the paths, or the same part of each. The
// match is nil if there is none. tableName is the subject of the decision.
func (index PathIndex) MatchTable(tableName string, table *frame.Table) (*PathMatch, dataset.Decision) {
	const minMeanKeyBytes = 3
	var best PathMatch
	for j, column := range table.Columns {
		rowsByKey := map[string][]int32{}
		for row, cell := range column.Cells {
			text := column.Format(cell)
			if key := JoinKey(source.TrimCompressionSuffix(text)); key != "" && !notation.IsMissing(text) {
				rowsByKey[key] = append(rowsByKey[key], int32(row))
			}
		}
		if match := index.matchKeys(rowsByKey); match.isBetterThan(best) {
			best = match
			best.Column = j
		}
	}
	// Short numbers, such as that of a session, occur in paths by chance.
	isByChance := best.keyBytes < minMeanKeyBytes*best.MatchedCount && (2*best.distinctCount < best.availableCount || best.distinctCount < 2)
	if 2*best.MatchedCount < len(index) || isByChance {
		return nil, dataset.Decision{
			Subject: tableName, Outcome: "not used", Rule: "covariates-by-path", Evidence: "no column matches the names of the graphs", Flag: "--labels", IsSignificant: true,
		}
	}
	return &best, dataset.Decision{
		Subject: tableName, Outcome: "covariates", Rule: "covariates-by-path", Evidence: "column " + table.Key(best.Column) + " matches the names of the graphs", Flag: "--labels",
	}
}

// matchKeys finds the span of the paths that selects the most distinct keys of rowsByKey.
func (index PathIndex) matchKeys(rowsByKey map[string][]int32) (best PathMatch) {
	keysBySpan := index.groupKeysBySpan(rowsByKey)
	compareSpans := func(a, b wordSpan) int { return cmp.Or(cmp.Compare(a.start, b.start), a.length-b.length) }
	for _, span := range slices.SortedFunc(maps.Keys(keysBySpan), compareSpans) {
		match := PathMatch{Rows: make([][]int32, len(index)), availableCount: len(rowsByKey)}
		isSeen := map[string]bool{}
		for i, key := range keysBySpan[span] {
			if key != "" {
				isSeen[key] = true
				match.Rows[i] = rowsByKey[key]
				match.MatchedCount++
				match.keyBytes += len(key)
			}
		}
		match.distinctCount = len(isSeen)
		if match.isBetterThan(best) {
			best = match
		}
	}
	return best
}

// groupKeysBySpan returns, for each span, the key of rowsByKey that each path has there, or "".
func (index PathIndex) groupKeysBySpan(rowsByKey map[string][]int32) map[wordSpan][]string {
	keysBySpan := map[wordSpan][]string{}
	setKey := func(span wordSpan, i int, key string) {
		if keysBySpan[span] == nil {
			keysBySpan[span] = make([]string, len(index))
		}
		keysBySpan[span][i] = key
	}
	for i, spansByKey := range index {
		var found []string
		for key, spans := range spansByKey {
			if rowsByKey[key] != nil {
				found = append(found, key)
				for _, span := range spans {
					setKey(span, i, key)
				}
			}
		}
		if len(found) == 1 {
			setKey(anySpan, i, found[0])
		}
	}
	return keysBySpan
}
