package loaders_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/work"
	"elbow/loaders"
)

func BenchmarkOpen(b *testing.B) {
	random := work.NewRandom(0, "benchmark")
	generateWideCSV := func(digits int) string {
		return generateLines("", 1000, func(int) string {
			cells := make([]string, 500)
			for j := range cells {
				cells[j] = strconv.FormatFloat(random.NormFloat64(), 'g', digits, 64)
			}
			return strings.Join(cells, ",")
		})
	}
	connectome := encodeGraphML(`<key id="w" for="edge" attr.name="weight" attr.type="double"/>`, "undirected", generateLines("", 1000, func(i int) string {
		return fmt.Sprintf(`<edge source="n%d" target="n%d"><data key="w">%d</data></edge>`, random.IntN(70), random.IntN(70), i)
	}))
	type record struct {
		A, B  float64
		Label string `parquet:"label,dict"`
	}
	var records []record
	tallCSV := generateLines("a,b,label", 200_000, func(i int) string {
		records = append(records, record{measurement(i), measurement(-i), fmt.Sprint("class", i%3)})
		return joinCells(records[i].A, records[i].B, records[i].Label)
	})
	for _, file := range []struct{ name, content string }{
		{"six-digits.csv", generateWideCSV(6)},
		{"full-precision.csv", generateWideCSV(-1)},
		{"tall.csv", tallCSV},
		{"tall.parquet", encodeParquet(b, records)},
		{"matrix.npy", encodeNPY("4000, 500", sequence(2_000_000)...)},
		{"connectome.graphml", connectome},
		{"random.edges", generateLines("", 500_000, func(int) string { return fmt.Sprint(random.IntN(50_000), random.IntN(50_000)) })},
	} {
		path := writeFile(b, file.name, file.content)
		b.Run(file.name, func(b *testing.B) {
			b.SetBytes(int64(len(file.content)))
			for b.Loop() {
				mustOpen(b, path, loaders.Options{})
			}
		})
	}
}
