package loaders_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

// generateShard returns three rows that depend on seed.
func generateShard(seed int) string {
	return generateLines("a,b", 3, func(i int) string { return joinCells(measurement(seed+i), measurement(seed+i+50)) })
}

func openFiles(t *testing.T, pathsAndContents ...string) *dataset.Dataset {
	t.Helper()
	return mustOpen(t, writeFiles(t, pathsAndContents...), loaders.Options{})
}

func TestDirectoriesThatAreNotOneDataset(t *testing.T) {
	shard := generateShard(0)
	for _, c := range []struct {
		name            string
		files, expected []string
	}{
		{"two names", names("cats.csv", "a\n1\n", "dogs.csv", "a\n1\n"), names("2 data sets", "cats.csv")},
		{"source code", names("main.go", "package main"), names("no data files")},
		{"shards with other columns", names("p1.csv", "a,b\n1,2\n", "p2.csv", "a,c\n1,2\n"), names("p2.csv", "a, c")},
		{"infinity in a shard", names("part-1.csv", shard, "part-2.csv", "a,b\n1.5,2.5\n2.5,inf\n"), names("line 3 of part-2.csv")},
		{"folds in file names", names("train_fold0.csv", shard, "test_fold0.csv", shard, "train_fold1.csv", shard, "test_fold1.csv", shard), names("2 data sets")},
		{"folds in directories", names("fold_0/train.csv", shard, "fold_0/test.csv", shard, "fold_1/train.csv", shard, "fold_1/test.csv", shard), names("2 data sets")},
		{"versions", names("data_v1.csv", shard, "data_v2.csv", shard), names("2 data sets")},
	} {
		t.Run(c.name, func(t *testing.T) { assertOpenError(t, writeFiles(t, c.files...), loaders.Options{}, c.expected...) })
	}
	assertOpenError(t, filepath.Join(t.TempDir(), "absent.csv"), loaders.Options{})
}

func TestNumberedFilesThatAreShards(t *testing.T) {
	shard := generateShard(0)
	assertEqual(t, "rows of visits", openFiles(t, "sub1_v1.csv", shard, "sub1_v2.csv", shard, "sub2_v1.csv", shard).Len(), 9)
	assertEqual(t, "test rows of one version", openFiles(t, "train_v2.csv", shard, "test_v2.csv", shard).Test.Len(), 3)
	assertEqual(t, "rows of disjoint folds", openFiles(t, "fold1.csv", shard, "fold2.csv", generateShard(3)).Len(), 6)
}

func TestPartitionDirectoriesAreColumns(t *testing.T) {
	directory := writeFiles(t,
		"sales/year=2023/label=red%20fox/part-00000-6a7e54b1-0c1d-4e5f-8a9b-aabbccddeeff-c000.csv", generateShard(0),
		"sales/year=2024/label=__HIVE_DEFAULT_PARTITION__/part-00000-11223344-beef-4a2c-9d3e-001122334455-c000.csv", generateShard(3),
		"sales/year=2024/label=cat/part-00001-11223344-beef-4a2c-9d3e-001122334455-c000.csv", generateShard(6),
	)
	d := mustOpen(t, filepath.Join(directory, "sales"), loaders.Options{})
	assertEqual(t, "features", d.FeatureNames, names("a", "b", "year"))
	assertEqual(t, "last year", readRows(d)[8][2], 2024)
	assertEqual(t, "labels", labelTexts(d.Labels), names("red fox", "red fox", "red fox", "", "", "", "cat", "cat", "cat"))
	assertEqual(t, "features of one partition", mustOpen(t, filepath.Join(directory, "sales/year=2024"), loaders.Options{}).FeatureNames, names("a", "b"))
	assertEqual(t, "entries", discoverEntries(t, directory), []entrySummary{{Path: "sales", Kind: dataset.Table, Shape: []int{0, 2}, FileCount: 3}})
}

func TestSplitPartitionGivesTheTestPart(t *testing.T) {
	d := openFiles(t, "split=train/label=0/p.csv", generateShard(0), "split=train/label=1/p.csv", generateShard(3), "split=test/label=1/p.csv", generateShard(6))
	assertEqual(t, "features", d.FeatureNames, names("a", "b"))
	assertEqual(t, "labels", labelTexts(d.Labels), names("0", "0", "0", "1", "1", "1"))
	assertEqual(t, "test labels", labelTexts(d.Test.Labels), names("1", "1", "1"))
}

func TestPartitionIsTheLabelOnlyIfTheFilesHaveNone(t *testing.T) {
	churn := generateLines("a,churn", 12, func(i int) string { return joinCells(measurement(i), i%2) })
	for _, c := range []struct{ first, second, content, expectedLabel string }{
		{"bucket=0", "bucket=1", churn, "churn"},
		{"year=2023", "year=2024", churn, "churn"},
		{"country=de", "country=fr", churn, "churn"},
		{"fruit=fig", "fruit=pear", generateShard(0), "fruit"},
	} {
		t.Run(c.first, func(t *testing.T) {
			assertEqual(t, "label", labelName(openFiles(t, c.first+"/p.csv", c.content, c.second+"/p.csv", c.content).Labels), c.expectedLabel)
		})
	}
}

func TestShardsNamedAfterSubjectsAreGroups(t *testing.T) {
	tables := names("subject_01.csv", generateShard(0), "subject_02.csv", generateShard(3))
	trials := compressZip("rate.npy", encodeNPY("", 250), "X.npy", encodeNPY("2, 3", sequence(6)...), "y.npy", encodeNPY("2,", 0, 1))
	for _, c := range []struct {
		name           string
		files          []string
		opt            loaders.Options
		expectedGroups []string
	}{
		{"tables", tables, loaders.Options{}, names("subject_01", "subject_01", "subject_01", "subject_02", "subject_02", "subject_02")},
		{"group none", tables, loaders.Options{Group: loaders.None}, nil},
		{"arrays", names("sub-1/eeg.npz", trials, "sub-2/eeg.npz", trials), loaders.Options{}, names("sub-1", "sub-1", "sub-2", "sub-2")},
		{"subject is the label", names("speaker1.csv", "a,label\n0.5,ann\n1.5,ann\n", "speaker2.csv", "a,label\n2.5,bob\n3.5,bob\n"), loaders.Options{}, nil},
		{"plain shards", names("part-1.csv", generateShard(0), "part-2.csv", generateShard(3)), loaders.Options{}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			assertEqual(t, "groups", labelTexts(mustOpen(t, writeFiles(t, c.files...), c.opt).Groups), c.expectedGroups)
		})
	}
	sample := mustOpen(t, writeFiles(t, tables...), loaders.Options{MaxRows: 4})
	for i := range 4 {
		assertEqual(t, "group of a sampled row", sample.Groups.Text(i), fmt.Sprint("subject_0", 1+sample.SourceRow(i)/3))
	}
}

func TestDeltaLogSelectsTheLiveFiles(t *testing.T) {
	directory := writeFiles(t,
		"part-0.csv", "a,b\n1.5,2\n", "part-1.csv", "a,b\n2.5,3\n", "part-2.csv", "a,b\n3.5,4\n",
		"_delta_log/00000000000000000000.json", `{"add":{"path":"part-0.csv"}}`+"\n"+`{"add":{"path":"part-1.csv"}}`,
		"_delta_log/00000000000000000001.json", `{"remove":{"path":"part-0.csv"}}`+"\n"+`{"add":{"path":"part-2.csv"}}`)
	assertEqual(t, "rows", readRows(mustOpen(t, directory, loaders.Options{})), [][]float64{{2.5, 3}, {3.5, 4}})
}
