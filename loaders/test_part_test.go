package loaders_test

import (
	"fmt"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestTestPartHasTheSchemaOfTheTrainingPart(t *testing.T) {
	const train = "id,size,color,label\n1,0.5,red,a\n2,1.5,blue,b\n3,2.5,red,b\n4,3.5,blue,a\n"
	const test = "label,color,size,id\nc,green,9,5\nb,red,8,6\n"
	for name, files := range map[string][]string{
		"same directory": {"train.csv", train, "test.csv", test, "sample_submission.csv", "id,label\n5,a\n"},
		"no header":      {"a_train.csv", train, "a_test.csv", "5,9,green,c\n6,8,red,b\n"},
		"subdirectories": {"train/train.csv", train, "test/test.csv", test},
		"holdout":        {"real.csv", train, "holdout.csv.gz", compressGzip(test), "fake.csv", train, "synthetic/a.csv", train},
		"hashed shards":  {"data/train-00000-of-00001-8f3a90bc.csv", train, "data/test-00000-of-00001-77aa01de.csv", test},
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFiles(t, files...), loaders.Options{})
			assertEqual(t, "features", d.FeatureNames, names("size", "color=blue", "color=red"))
			assertEqual(t, "test rows", readRows(d.Test), [][]float64{{9, 0, 0}, {8, 0, 1}})
			assertEqual(t, "classes", d.Labels.Classes, names("a", "b", "c"))
			assertEqual(t, "test classes", d.Test.Labels.ClassIndices, []int32{2, 1})
		})
	}
}

func TestOpenWithSchemaErrorNamesBothFiles(t *testing.T) {
	const table = "a,b,label\n1.5,2,x\n2.5,3,y\n"
	for _, c := range []struct{ name, first, second, expected string }{
		{"missing column", table, "a,c,label\n1,2,x\n", "no column b"},
		{"other type", table, "a,b,label\n1,big,x\n2,big,y\n", "b holds text"},
		{"other width", table, encodeNPY("1, 3", 1, 2, 3), "rows of 3 features, but first holds rows of 2 features"},
		{"swapped axes", encodeNPY("1, 3, 2", sequence(6)...), encodeNPY("1, 2, 3", sequence(6)...), "2 steps × 3 features, but first holds series of 3 steps × 2 features"},
	} {
		t.Run(c.name, func(t *testing.T) {
			reference := mustOpen(t, writeFile(t, "first", c.first), loaders.Options{})
			_, err := loaders.OpenWithSchema(t.Context(), writeFile(t, "second", c.second), reference, loaders.Options{})
			assertContains(t, fmt.Sprint(err), c.expected, "first", "second")
		})
	}
}

func TestOpenWithSchemaInfersNoRoles(t *testing.T) {
	idAndLabel := generateLines("", 12, func(i int) string { return joinCells(i, measurement(i), i%2) })
	for _, c := range []struct {
		name, first, second string
		expectedFirstRow    []float64
	}{
		{"table after an array", encodeNPY("1, 3", 0.5, 2, 3), idAndLabel, []float64{0, measurement(0), 0}},
		{"table after series", encodeNPY("1, 3, 1", 0.5, 2, 3), idAndLabel, []float64{0, measurement(0), 0}},
		{"zero-based LIBSVM", "0 0:1 2:1\n1 1:1\n", "0 1:5\n1 1:6\n", []float64{0, 5, 0}},
		{"longer series", "@data\n1,2,3\n1,2\n", "@data\n1,2,3,4,5\n", []float64{1, 3, 5}},
	} {
		t.Run(c.name, func(t *testing.T) {
			reference := mustOpen(t, writeFile(t, "first", c.first), loaders.Options{})
			d, err := loaders.OpenWithSchema(t.Context(), writeFile(t, "second", c.second), reference, loaders.Options{})
			requireNoError(t, err)
			assertEqual(t, "kind", d.Kind, reference.Kind)
			assertEqual(t, "shape", d.Shape, reference.Shape)
			assertEqual(t, "first row", readRows(d)[0], c.expectedFirstRow)
		})
	}
}

func openTrainAndTest(t *testing.T, train, test string) *dataset.Dataset {
	t.Helper()
	return mustOpen(t, writeFiles(t, "train.csv", train, "test.csv", test), loaders.Options{})
}

func TestTestPartTakesTheSpellingsOfTheTrainingPart(t *testing.T) {
	d := openTrainAndTest(t, "sex,label\nmale,low\nfemale,high\nmale,low\n", "sex,label\nFemale,high.\nMale,low.\nMale,low.\n")
	assertEqual(t, "test rows", readRows(d.Test), [][]float64{{1, 0}, {0, 1}, {0, 1}})
	assertEqual(t, "test labels", labelTexts(d.Test.Labels), names("high", "low", "low"))
	assertEqual(t, "classes", d.Labels.Classes, names("high", "low"))
}

func TestColumnThatTheTestPartLacksIsTheLabel(t *testing.T) {
	d := openTrainAndTest(t, "a,b,price\n0.5,1,7.5\n1.5,4,9.5\n", "a,b\n2.5,3\n")
	assertEqual(t, "roles", getRoles(d), roles{Label: "price", Features: names("a", "b")})
	assertEqual(t, "test labels", d.Test.Labels, nil)
}

func TestPlaceholderTestLabelsAreDropped(t *testing.T) {
	d := openTrainAndTest(t, "a,label\n0.5,0\n1.5,1\n", "a,label\n2.5,-1\n3.5,-1\n")
	assertEqual(t, "classes", d.Labels.Classes, names("0", "1"))
	assertEqual(t, "test labels", d.Test.Labels, nil)
}

func TestRenumberedTestIDsAreDistinctGroups(t *testing.T) {
	generateCases := func(labelOffset int) string {
		return generateLines("id,a,label", 60, func(i int) string { return joinCells(i/3, measurement(i), (i/3+labelOffset)%2) })
	}
	assertEqual(t, "groups with equal labels", len(openTrainAndTest(t, generateCases(0), generateCases(0)).Groups.Classes), 20)
	assertEqual(t, "groups with other labels", len(openTrainAndTest(t, generateCases(0), generateCases(1)).Groups.Classes), 40)
}
