package loaders_test

import (
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

const peopleCSV = "id,joined,age,city,member,label\n" +
	"p1,2024-01-02,31.5,Oslo,true,a\np2,2024-03-04,,Rome,false,b\np3,2024-05-06,52,Oslo,true,b\np4,2024-07-08,47,Rome,true,a\n"

// formatColumn returns the cells of the named source column as text.
func formatColumn(d *dataset.Dataset, name string) (cells []string) {
	index := d.Schema.Find(name)
	values := d.ColumnValues(index)
	for row := range d.Len() {
		cells = append(cells, values.Format(row, d.Schema.Columns[index].Type))
	}
	return cells
}

func TestSchemaListsSourceColumns(t *testing.T) {
	columns := slices.Clone(openCSV(t, peopleCSV).Schema.Columns)
	for j := range columns {
		columns[j].Stored = dataset.Values{}
	}
	assertEqual(t, "columns", columns, []dataset.Column{
		{Name: "id", Type: dataset.TypeText, Role: dataset.RoleID},
		{Name: "joined", Type: dataset.TypeDatetime, Role: dataset.RoleIgnored},
		{Name: "age", Type: dataset.TypeNumeric, Role: dataset.RoleFeature, FeatureCount: 1},
		{Name: "city", Type: dataset.TypeCategorical, Role: dataset.RoleFeature, FirstFeature: 1, FeatureCount: 2, Categories: []string{"Oslo", "Rome"}},
		{Name: "member", Type: dataset.TypeBoolean, Role: dataset.RoleFeature, FirstFeature: 3, FeatureCount: 1},
		{Name: "label", Type: dataset.TypeCategorical, Role: dataset.RoleLabel},
	})
}

func TestSourceValuesSurviveDroppedRows(t *testing.T) {
	d := mustOpen(t, writeFile(t, "t.csv", peopleCSV), loaders.Options{Missing: loaders.MissingDrop})
	assertEqual(t, "source rows", d.SourceRows, []int32{0, 2, 3})
	for name, expected := range map[string][]string{
		"id": {"p1", "p3", "p4"}, "joined": {"2024-01-02", "2024-05-06", "2024-07-08"}, "age": {"31.5", "52", "47"},
		"city": {"Oslo", "Oslo", "Rome"}, "member": {"true", "true", "true"}, "label": {"a", "b", "a"},
	} {
		assertEqual(t, name, formatColumn(d, name), expected)
	}
	assertEqual(t, "Unix seconds", d.ColumnValues(d.Schema.Find("joined")).Numbers[0], 1704153600)
}

func TestSourceRowsSurviveSamplingAndDropping(t *testing.T) {
	content := generateLines("v,w", 300, func(i int) string { return joinCells(float64(i)+0.5, []string{"", "1.5", "2.5"}[i%3]) })
	d := mustOpen(t, writeFile(t, "t.csv", content), loaders.Options{MaxRows: 60, Missing: loaders.MissingDrop})
	if d.Len() < 20 || d.Len() >= 60 {
		t.Fatalf("%d rows remain, expected about 40", d.Len())
	}
	for i, row := range readRows(d) {
		assertEqual(t, "source row", d.SourceRow(i), int(row[0]))
	}
}

func TestSecondFileKeepsCategoriesThatTheFirstLacks(t *testing.T) {
	d, err := loaders.OpenWithSchema(t.Context(), writeFile(t, "b.csv", "city,member,age\nLima,false,20\nRome,true,21\n"), openCSV(t, peopleCSV), loaders.Options{})
	requireNoError(t, err)
	assertEqual(t, "rows", readRows(d), [][]float64{{20, 0, 0, 0}, {21, 0, 1, 1}})
	assertEqual(t, "city", formatColumn(d, "city"), []string{"Lima", "Rome"})
	assertEqual(t, "age", formatColumn(d, "age"), []string{"20", "21"})
}

func TestKindAndShapeOfArrays(t *testing.T) {
	series := func(steps, channels int) dataset.Shape { return dataset.Shape{Steps: steps, Channels: channels} }
	image := func(height, width, channels int) dataset.Shape {
		return dataset.Shape{Height: height, Width: width, Channels: channels}
	}
	type result struct {
		Kind  dataset.Kind
		Shape dataset.Shape
		// Values is the rows, concatenated.
		Values []float64
	}
	six, transposed := sequence(6), []float64{0, 3, 1, 4, 2, 5}
	for _, c := range []struct {
		name, content string
		opt           loaders.Options
		expected      result
	}{
		{"series", encodeNPY("1, 3, 2", six...), loaders.Options{}, result{dataset.Series, series(3, 2), six}},
		{"features first", encodeNPY("1, 2, 3", six...), loaders.Options{Layout: loaders.FeaturesFirst}, result{dataset.Series, series(3, 2), transposed}},
		{"Fortran order", encodeTypedNPY("'<f8'", "True", "1, 3, 2", encodeLittleEndian(six)), loaders.Options{}, result{dataset.Series, series(3, 2), transposed}},
		{"square planes", encodeNPY("1, 2, 2", six[:4]...), loaders.Options{}, result{dataset.Images, image(2, 2, 1), six[:4]}},
		{"bytes", encodeTypedNPY("'|u1'", "False", "1, 3, 2", "\x00\x01\x02\x03\x04\x05"), loaders.Options{}, result{dataset.Images, image(3, 2, 1), six}},
		{"channels last", encodeNPY("1, 2, 1, 3", six...), loaders.Options{Layout: loaders.StepsFirst}, result{dataset.Images, image(2, 1, 3), six}},
		{
			"channels first", encodeNPY("1, 3, 1, 5", sequence(15)...), loaders.Options{},
			result{dataset.Images, image(1, 5, 3), []float64{0, 5, 10, 1, 6, 11, 2, 7, 12, 3, 8, 13, 4, 9, 14}},
		},
		{"forced table", encodeNPY("1, 3, 2", six...), loaders.Options{Kind: dataset.Table}, result{Kind: dataset.Table, Values: six}},
		{"forced series", encodeNPY("1, 3", six[:3]...), loaders.Options{Kind: dataset.Series}, result{dataset.Series, series(3, 1), six[:3]}},
		{"symmetric planes", encodeNPY("1, 3, 3", 0, 1, 2, 1, 0, 3, 2, 3, 0), loaders.Options{}, result{Kind: dataset.Graphs}},
		{"label by position", encodeNPY("2, 3", six...), loaders.Options{Label: "2"}, result{Kind: dataset.Table, Values: []float64{0, 1, 3, 4}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, "a.npy", c.content), c.opt)
			assertEqual(t, "samples", result{d.Kind, d.Shape, slices.Concat(readRows(d)...)}, c.expected)
		})
	}
}

func TestDemosMatchTheirEntries(t *testing.T) {
	for _, expected := range loaders.Demos() {
		t.Run(expected.Path, func(t *testing.T) {
			d, actual := mustOpen(t, expected.Path, loaders.Options{}), expected
			actual.Path, actual.Kind, actual.HasTest = d.Name, d.Kind, d.Test != nil
			switch d.Kind {
			case dataset.Table:
				actual.Shape = []int{d.Len(), d.X.Cols()}
			case dataset.Images:
				actual.Shape = []int{d.Len(), d.Shape.Height, d.Shape.Width}
			case dataset.Series:
				actual.Shape = []int{d.Len(), d.Shape.Steps, d.Shape.Channels}
			case dataset.Graphs:
				actual.Shape = []int{d.Len(), d.Graphs[0].NodeCount()}
			}
			assertEqual(t, "entry", actual, expected)
			assertEqual(t, "label column", d.Schema.Names(dataset.RoleLabel), []string{d.Labels.Name})
		})
	}
	assertOpenError(t, "demo:nothing", loaders.Options{}, "demo:wine")
}

func TestEMNISTImagesAreMarkedAsTransposed(t *testing.T) {
	const twoByTwoImage = "\x00\x00\x08\x03\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x02\x01\x02\x03\x04"
	for name, expected := range map[string]bool{"emnist-letters-images-idx3-ubyte": true, "mnist-images-idx3-ubyte": false} {
		assertEqual(t, name, mustOpen(t, writeFile(t, name, twoByTwoImage), loaders.Options{}).AreImagesTransposed, expected)
	}
}
