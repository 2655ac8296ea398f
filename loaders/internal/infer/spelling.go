package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
)

// spellingMerges records the categories of a column that are read as another spelling.
type spellingMerges struct {
	// descriptions has an entry such as `"Red" as "red"` for each merged spelling.
	descriptions []string
	// conflict names the first two spellings that are both too frequent to be a typo, or is "".
	conflict string
}

// normalizeSpelling removes case, separators between words, and punctuation at either end.
// Signs, as in "CD4-", and separators between digits are kept.
func normalizeSpelling(category string) string {
	const minLength = 2 // "A" and "a" are distinct on purpose
	runes := []rune(strings.Trim(category, " .,;:_*`'\""))
	var key []rune
	for k, r := range runes {
		isInner := k > 0 && k+1 < len(runes)
		separatesWords := isInner && (unicode.IsSpace(r) || r == '.' || r == '_' || r == '-' && unicode.IsLetter(runes[k+1])) &&
			(!unicode.IsDigit(runes[k-1]) || !unicode.IsDigit(runes[k+1]))
		if !separatesWords {
			key = append(key, unicode.ToLower(r))
		}
	}
	if len(key) < minLength {
		return strings.TrimSuffix(category, ".")
	}
	return string(key)
}

// mergeSpellings maps each variant of a category in c to its most frequent spelling. If c must
// match a reference data set, known lists the categories there, which take precedence.
func (c *Column) mergeSpellings(known []string, mode config.Spelling) {
	const minFrequencyRatio = 4
	if mode == config.SpellingKeep || c.Type != dataset.TypeCategorical || c.Declared.Type == dataset.TypeCategorical {
		return
	}
	preferredByKey, isKnown := map[string]frame.Cell{}, map[frame.Cell]bool{}
	for _, category := range known {
		cell := c.InternText([]byte(category))
		preferredByKey[normalizeSpelling(category)], isKnown[cell] = cell, true
	}
	if known != nil {
		c.isNALiteral = slices.Contains(known, "NA")
		c.countCells()
	}
	c.spellings = spellingMerges{}
	indices := c.listCategories()
	slices.SortFunc(indices, func(a, b int) int {
		return cmp.Or(c.textFrequencies[b]-c.textFrequencies[a], strings.Compare(c.Dictionary[a], c.Dictionary[b]))
	})
	for _, index := range indices {
		variant := c.Dictionary[index]
		key := normalizeSpelling(variant)
		preferred, found := preferredByKey[key]
		if !found || isKnown[frame.TextCell(index)] {
			preferredByKey[key] = cmp.Or(preferred, frame.TextCell(index))
			continue
		}
		c.canonicalCells[index] = preferred
		spelling := c.Format(preferred)
		c.spellings.descriptions = append(c.spellings.descriptions, message.Quote(variant)+" as "+message.Quote(spelling))
		// Case distinguishes many two-letter codes, such as "Co" and "CO".
		isRare := minFrequencyRatio*c.textFrequencies[index] <= c.textFrequencies[preferred.Index()] && (len(key) > 2 || key == "no")
		isTypo := isKnown[preferred] || isRare || strings.TrimSuffix(variant, ".") == strings.TrimSuffix(spelling, ".")
		if !isTypo && mode == "" {
			c.spellings.conflict = cmp.Or(c.spellings.conflict, message.Quote(spelling)+" and "+message.Quote(variant))
		}
	}
	if c.spellings.conflict == "" {
		c.distinctCount = len(indices) - len(c.spellings.descriptions)
	}
}

// reportSpellings records the merges in c. Two frequent spellings are an error, since they may
// be one category or, like the genotypes "AA" and "Aa", two.
func (t *Table) reportSpellings(c *Column) error {
	if c.spellings.conflict != "" {
		return fmt.Errorf("%s has both %s; --spelling merge reads them as one category, and --spelling keep as two", c.Title(), c.spellings.conflict)
	}
	if c.spellings.descriptions != nil {
		t.Decide(dataset.Decision{
			Subject: "spelling in " + c.Title(), Outcome: "read " + message.List(c.spellings.descriptions), Rule: "merge-spellings",
			Evidence: "they differ only in case or punctuation", Flag: "--spelling keep", IsSignificant: true,
		})
	}
	return nil
}
