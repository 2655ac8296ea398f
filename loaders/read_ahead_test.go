package loaders_test

import (
	"fmt"
	"strings"
	"testing"

	"elbow/analysis/work"
	"elbow/loaders"
)

func TestTextOfSeveralBlocksKeepsItsRowsOnAnyThreadCount(t *testing.T) {
	const rowCount = 10_000
	padding := strings.Repeat(" ", 1000) // the file has over two blocks of 4 MiB
	for name, content := range map[string]string{
		"rows.csv": generateLines("x,label", rowCount, func(i int) string { return fmt.Sprintf("%d.5,%sclass%d", i, padding, i/1000) }),
		"rows.jsonl": generateLines("", rowCount, func(i int) string {
			return fmt.Sprintf(`{"x":%d.5,%s"label":"class%d"}`, i, padding, i/1000)
		}),
	} {
		path := writeFile(t, name, content)
		for _, threadCount := range []int{1, 3} {
			d, err := loaders.Open(work.WithThreads(t.Context(), threadCount), path, loaders.Options{})
			requireNoError(t, err)
			assertEqual(t, name+" row count", d.Len(), rowCount)
			labels := labelTexts(d.Labels)
			for i, row := range readRows(d) {
				if row[0] != float64(i)+0.5 || labels[i] != fmt.Sprint("class", i/1000) {
					t.Fatalf("%s on %d threads: row %d is %v with label %s", name, threadCount, i, row, labels[i])
				}
			}
		}
	}
}
