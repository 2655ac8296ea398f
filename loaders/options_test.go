package loaders_test

import (
	"testing"

	"elbow/loaders"
)

func TestTransposeGivesTheSameRowsInEveryFormat(t *testing.T) {
	for name, content := range map[string]string{
		"genes.csv": "gene,s1,s2,s3\nTP53,0.5,1.5,2.5\nMYC,3.5,4.5,5.5\n",
		"genes.npy": encodeNPY("2, 3", 0.5, 1.5, 2.5, 3.5, 4.5, 5.5),
		"genes.mtx": "%%MatrixMarket matrix coordinate real general\n2 3 6\n1 1 0.5\n1 2 1.5\n1 3 2.5\n2 1 3.5\n2 2 4.5\n2 3 5.5\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, name, content), loaders.Options{Transpose: true})
			assertEqual(t, "rows", readRows(d), [][]float64{{0.5, 3.5}, {1.5, 4.5}, {2.5, 5.5}})
		})
	}
}

func TestTransposeExchangesTheNames(t *testing.T) {
	d := mustOpen(t, writeFile(t, "genes.csv", "gene,s1,s2,s3\nTP53,0.5,1.5,2.5\nMYC,3.5,4.5,5.5\n"), loaders.Options{Transpose: true})
	assertEqual(t, "feature names", d.FeatureNames, names("TP53", "MYC"))
	assertEqual(t, "row names", d.RowNames, names("s1", "s2", "s3"))
}

func TestOptionWithoutEffectIsAnError(t *testing.T) {
	table := writeFile(t, "table.csv", "a,b\n1.5,2\n2.5,4\n3.5,7\n")
	matrix := writeFile(t, "matrix.npy", encodeNPY("3, 2", sequence(6)...))
	for _, test := range []struct {
		flag, path string
		opt        loaders.Options
	}{
		{"--array", table, loaders.Options{Array: "X"}},
		{"--stride", table, loaders.Options{Stride: 2}},
		{"--time", table, loaders.Options{Time: "b"}},
		{"--header", matrix, loaders.Options{Header: loaders.HeaderYes}},
		{"--decimal", matrix, loaders.Options{Decimal: loaders.DecimalComma}},
		{"--encoding", matrix, loaders.Options{Encoding: "windows-1252"}},
		{"--keep", matrix, loaders.Options{Keep: "a"}},
		{"--sequence", matrix, loaders.Options{Sequence: "a"}},
	} {
		t.Run(test.flag, func(t *testing.T) { assertOpenError(t, test.path, test.opt, test.flag) })
	}
}
