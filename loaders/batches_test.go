package loaders_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestBatchesEqualTheWholeFile(t *testing.T) {
	if testing.Short() {
		t.Skip("files of several batches are too slow under the race detector")
	}
	const rowCount, trainCount = 140_000, 60
	type scalarRecord struct {
		City string   `parquet:"city,dict"`
		Mass *float64 `parquet:"mass,optional"`
		Age  float64  `parquet:"age"`
	}
	type vectorRecord struct {
		Embedding []float32 `parquet:"embedding,list"`
	}
	cities := []string{"Oslo", "Rome", "Lima", "Bonn"}
	scalars, vectors, values := make([]scalarRecord, rowCount), make([]vectorRecord, rowCount), make([]float64, 2*rowCount)
	for i := range rowCount {
		scalars[i] = scalarRecord{City: cities[i%len(cities)], Age: measurement(i)}
		if i%7 != 0 {
			scalars[i].Mass = new(measurement(i + 1))
		}
		vectors[i].Embedding = []float32{float32(i) + 0.5, float32(measurement(i))}
		values[2*i], values[2*i+1] = float64(i)+0.5, measurement(i)
	}
	table := openCSV(t, generateLines("age,mass,city,label", trainCount, func(i int) string {
		return joinCells(measurement(i), measurement(i+trainCount), cities[i%3], []string{"yes", "no"}[i%2])
	}))
	array := mustOpen(t, writeFile(t, "train.npy", encodeNPY("3, 2", values[:6]...)), loaders.Options{})
	layout := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(50_000), parquet.PageBufferSize(30_000)}

	for _, test := range []struct {
		name, content string
		reference     *dataset.Dataset
	}{
		{"new.csv", generateLines("city,extra,mass,age", rowCount, func(i int) string { return joinCells(scalars[i].City, 1, measurement(i+1), measurement(i)) }), table},
		{"new.jsonl", generateLines("", rowCount, func(i int) string {
			return fmt.Sprintf(`{"mass":%v,"age":%v,"city":%q}`, measurement(i+1), measurement(i), scalars[i].City)
		}), table},
		{"scalars.parquet", encodeParquet(t, scalars, layout...), table},
		{"vectors.parquet", encodeParquet(t, vectors, layout...), array},
		{"new.npy", encodeNPY(fmt.Sprintf("%d, 2", rowCount), values...), array},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := writeFile(t, test.name, test.content)
			whole, err := loaders.OpenWithSchema(t.Context(), path, test.reference, loaders.Options{})
			requireNoError(t, err)
			expectedRows := readRows(whole)
			readCount, batchCount := 0, 0
			requireNoError(t, loaders.ReadBatches(t.Context(), path, test.reference, loaders.Options{}, func(batch *dataset.Dataset) error {
				batchCount++
				for i, actual := range readRows(batch) {
					// slices.Compare treats two NaNs as equal.
					if batch.SourceRow(i) != readCount || slices.Compare(actual, expectedRows[readCount]) != 0 {
						return fmt.Errorf("row %d is %v with source row %d, expected %v", readCount, actual, batch.SourceRow(i), expectedRows[readCount])
					}
					readCount++
				}
				return nil
			}))
			if readCount != rowCount || batchCount < 2 {
				t.Errorf("%d rows in %d batches, expected %d in several", readCount, batchCount, rowCount)
			}
		})
	}
}
