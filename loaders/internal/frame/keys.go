package frame

import (
	"fmt"
	"slices"
	"strings"

	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// keyCache holds the columns of the keys of the last record, which the next one usually repeats.
type keyCache struct {
	keys []string
	// columnIndices is nil if the keys are those of the first columns, in order.
	columnIndices []int
}

// resolveKeys sets the column of each key of record. It returns errUnknownKey if one has none.
func (b *Builder) resolveKeys(cache *keyCache, record *Record) error {
	if len(record.Keys) == 0 {
		return nil
	}
	if !slices.Equal(record.Keys, cache.keys) {
		resolved := keyCache{make([]string, len(record.Keys)), make([]int, len(record.Keys))}
		isPositional := true
		for k, key := range record.Keys {
			j, isKnown := b.indexByKey[key]
			if !isKnown {
				return errUnknownKey
			}
			resolved.keys[k], resolved.columnIndices[k] = b.keys[j], j // key refers to a buffer that is reused
			isPositional = isPositional && j == k
		}
		if isPositional {
			resolved.columnIndices = nil
		}
		*cache = resolved
	}
	record.columnIndices = cache.columnIndices
	return b.checkKeyCount(record)
}

// addKeyColumns creates a column for each new key in rows, in order of appearance.
func (b *Builder) addKeyColumns(rows batch) error {
	var record Record
	for i := range rows.items {
		if err := b.parseRecord(rows, 0, i, &record); err != nil {
			return err
		}
		if err := source.CheckColumnCount(len(record.Keys)); err != nil {
			return err
		}
		for _, key := range record.Keys {
			if _, isKnown := b.indexByKey[key]; !isKnown {
				key = strings.Clone(key)
				b.indexByKey[key], b.keys = len(b.Columns), append(b.keys, key)
				b.Columns = append(b.Columns, &Column{Name: notation.Sanitize([]byte(key))})
			}
		}
		if err := b.checkKeyCount(&record); err != nil {
			return err
		}
	}
	b.Preallocate(b.expectedRowCount)
	return nil
}

// checkKeyCount fails if record has keys, but only a small part of very many.
func (b *Builder) checkKeyCount(record *Record) error {
	const maxSparseKeys = 10_000
	if len(record.Keys) > 0 && len(b.Columns) > maxSparseKeys && len(b.Columns) > 4*len(record.Keys) {
		return fmt.Errorf("the objects have over %d different keys, and few in common", maxSparseKeys)
	}
	return nil
}
