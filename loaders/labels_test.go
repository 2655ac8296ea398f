package loaders_test

import (
	"fmt"
	"testing"

	"elbow/loaders"
)

func TestLabelFilesOfArrays(t *testing.T) {
	x := encodeNPY("3, 2", 0.5, 1, 2, nan, 4, 5)
	for name, files := range map[string][]string{
		"one-hot":       {"X.npy", x, "y.npy", encodeNPY("3, 2", 1, 0, 0, 1, 0, 1)},
		"prefixed":      {"real_X.npy", x, "real_y.npy.gz", compressGzip(encodeNPY("3, 1", 0, 1, 1))},
		"text":          {"embeddings.npy", x, "labels.txt", "0\n1\n1\n"},
		"with a header": {"X_train.npy", x, "y_train.csv", "digit\n0\n1\n1\n"},
		"pandas header": {"X.npy", x, "y.csv", "0\n0\n1\n1\n"},
		"same archive":  {"a.npz", compressZip("pictures.npy", x, "ids.npy", encodeNPY("3,", 7, 8, 9), "kind.npy", encodeNPY("3,", 0, 1, 1))},
	} {
		t.Run(name, func(t *testing.T) {
			directory := writeFiles(t, files...)
			assertEqual(t, "labels", labelTexts(mustOpen(t, directory, loaders.Options{}).Labels), names("0", "1", "1"))
			assertEqual(t, "labels of complete rows", labelTexts(mustOpen(t, directory, loaders.Options{Missing: loaders.MissingDrop}).Labels), names("0", "1"))
			assertEqual(t, "labels under --label none", mustOpen(t, directory, loaders.Options{Label: loaders.None}).Labels, nil)
		})
	}
	opt := loaders.Options{Labels: writeFile(t, "names.txt", "very good\nbad\nfair\n")}
	assertEqual(t, "--labels", labelTexts(mustOpen(t, writeFile(t, "a.npy", x), opt).Labels), names("very good", "bad", "fair"))
}

func TestGroupFileBesideSamples(t *testing.T) {
	directory := writeFiles(t, "X.npy", encodeNPY("4, 1", 0.5, 1, 2, 3), "y.npy", encodeNPY("4,", 0, 1, 0, 1), "subject.txt", "7\n7\n9\n9\n")
	d := mustOpen(t, directory, loaders.Options{})
	assertEqual(t, "labels", labelTexts(d.Labels), names("0", "1", "0", "1"))
	assertEqual(t, "groups", labelTexts(d.Groups), names("7", "7", "9", "9"))
	assertEqual(t, "groups under --group none", mustOpen(t, directory, loaders.Options{Group: loaders.None}).Groups, nil)
}

const (
	samplesWithIDs   = "id,v\nS7,0.5\nS8,1.5\nS9,2.5\n"
	samplesWithIndex = ",id,v\n0,S7,0.5\n1,S8,1.5\n2,S9,2.5\n"
)

func TestLabelsJoinOnSharedIDs(t *testing.T) {
	for _, c := range []struct{ name, samples, labels string }{
		{"same ids", samplesWithIDs, "id,kind\nS8,two\nS7,one\nS9,two\n"},
		{"other punctuation", "id,v\nGSM.1,0.5\nGSM.2,1.5\nGSM.3,2.5\n", "id,kind\nGSM-2,two\nGSM-1,one\nGSM-3,two\n"},
		{"JSON keys", `{"GSM-1":{"v":0.5,"w":1.5},"GSM-2":{"v":1.5,"w":0.5},"GSM-3":{"v":2.5,"w":9.5}}`, "id,kind\nGSM-2,two\nGSM-1,one\nGSM-3,two\n"},
		{"row counter", samplesWithIDs, "id,kind\n1,one\n2,two\n3,two\n"},
		{"index in the samples", samplesWithIndex, "id,kind\nS8,two\nS7,one\nS9,two\n"},
		{"index in the labels", samplesWithIDs, ",id,kind\n5,S8,two\n3,S7,one\n4,S9,two\n"},
		{"both indexes reset", samplesWithIndex, ",id,kind\n0,S8,two\n1,S7,one\n2,S9,two\n"},
		{"unnamed Series", samplesWithIndex, ",0\n1,two\n0,one\n2,two\n"},
		{"index against ids", samplesWithIDs, ",kind\n5,one\n3,two\n4,two\n"},
		{"ids under two names", samplesWithIndex, ",sample_id,kind\n0,S8,two\n1,S7,one\n2,S9,two\n"},
		{"numbers that match by chance", ",store_id,v\n0,2,0.5\n1,2,1.5\n2,1,2.5\n", ",order_id,kind\n1,1,two\n0,3,one\n2,2,two\n"},
		{"only the index", samplesWithIndex, ",kind\n1,two\n0,one\n2,two\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, "x.csv", c.samples), loaders.Options{Labels: writeFile(t, "l.csv", c.labels)})
			assertEqual(t, "labels", labelTexts(d.Labels), names("one", "two", "two"))
		})
	}
}

func TestUnmatchedIDIsAnError(t *testing.T) {
	for _, c := range []struct{ name, samples, labels string }{
		{"without an index", samplesWithIDs, "id,kind\nS8,two\nS1,one\nS9,two\n"},
		{"beside matching indexes", samplesWithIndex, ",ID,kind\n0,S8,two\n1,S1,one\n2,S9,two\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			assertOpenError(t, writeFile(t, "x.csv", c.samples), loaders.Options{Labels: writeFile(t, "l.csv", c.labels)}, "S7", "same ids")
		})
	}
}

func TestZeroBasedLabelsAlignWithOneBasedSamples(t *testing.T) {
	samples := writeFile(t, "x.csv", generateLines("id,v,w", 40, func(i int) string { return joinCells(i+1, float64(i)+0.5, measurement(i)) }))
	labels := writeFile(t, "l.csv", generateLines(",kind", 40, func(i int) string { return fmt.Sprint(i, ",k", i%3) }))
	for seed := range uint64(5) {
		d := mustOpen(t, samples, loaders.Options{Labels: labels, MaxRows: 10, Seed: seed})
		for i, row := range readRows(d) {
			assertEqual(t, "label", d.Labels.Text(i), fmt.Sprint("k", int(row[0])%3))
		}
	}
	for _, position := range []string{"1", "-1"} {
		assertEqual(t, "features under --label "+position, mustOpen(t, samples, loaders.Options{Labels: labels, Label: position}).FeatureNames, names("v", "w"))
	}
}
