package loaders_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestARFFSyntax(t *testing.T) {
	const numbers = "@relation r\n@attribute a real % a comment\n@attribute b numeric\n"
	for name, test := range map[string]struct {
		content        string
		expectedLabels []string
	}{
		"comments":            {numbers + "@attribute c {u,v}\n@data% rows\n0.5,1.5,u % it's checked\n % none\n2.5,0,v%\n", []string{"u", "v"}},
		"quoted percent":      {numbers + "@attribute c {'5%',v}\n@data\n0.5,1.5,'5%'\n2.5,0,v % note\n", []string{"5%", "v"}},
		"unquoted percent":    {numbers + "@attribute c {5%,10%}\n@data\n0.5,1.5,5%\n2.5,0,10%\n", []string{"5%", "10%"}},
		"quoted comma":        {numbers + "@attribute c {'u,v',w}\n@data\n0.5 1.5 'u,v'\n2.5\t0\tw\n", []string{"u,v", "w"}},
		"instance weights":    {numbers + "@attribute c {u,v}\n@data\n0.5,1.5,u,{2}\n{0 2.5,2 v}, {3}\n", []string{"u", "v"}},
		"quoted brace":        {numbers + "@attribute c {u,'{v}'}\n@data\n{0 0.5,1 1.5}\n{2 '{v}',0 2.5}\n", []string{"u", "{v}"}},
		"missing-value words": {numbers + "@attribute c {NA,null}\n@data\n0.5,1.5,NA\n2.5,0,null\n", []string{"NA", "null"}},
		"question marks":      {numbers + "@attribute c {'?',v}\n@data\n0.5,1.5,'?'\n2.5,0,?\n", []string{"?", ""}},
		"equal numbers":       {numbers + "@attribute c {1.1,1.10}\n@data\n0.5,1.5,1.10\n2.5,0,1.1\n", []string{"1.10", "1.1"}},
		"hash starts a value": {"@relation r\n@attribute label {#f00,blue}\n@attribute a real\n@attribute b real\n@data\n#f00,0.5,1.5\nblue,2.5,0\n", []string{"#f00", "blue"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, "t.arff", test.content), loaders.Options{})
			assertEqual(t, "rows", readRows(d), [][]float64{{0.5, 1.5}, {2.5, 0}})
			assertEqual(t, "labels", labelTexts(d.Labels), test.expectedLabels)
		})
	}
}

func TestARFFDates(t *testing.T) {
	d := mustOpen(t, writeFile(t, "t.arff", `@relation r
@attribute bag relational
@attribute time date "yyyy-MM-dd HH:mm"
@attribute x numeric
@attribute z numeric
@end bag
@attribute visit date "dd/MM/yyyy"
@attribute class {a,b}
@data
"'2020-01-01 10:00',1,2\n'2020-01-02 10:00',3,4\n'2020-01-03 10:00',5,6",01/02/2020,a
"'2020-01-01 10:00',7,8\n'2020-01-02 10:00',9,10\n'2020-01-03 10:00',11,12",03/02/2020,b
`), loaders.Options{})
	assertEqual(t, "shape", d.Shape, dataset.Shape{Steps: 3, Channels: 2})
	assertEqual(t, "rows", readRows(d), [][]float64{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}})
	assertEqual(t, "day-first date", d.ColumnValues(d.Schema.Find("visit")).Numbers[0], float64(time.Date(2020, 2, 1, 0, 0, 0, 0, time.UTC).Unix()))
	assertContains(t, formatLog(d), "timestamps")
}

func TestSeriesOfUnequalLength(t *testing.T) {
	padding := func(count int) string { return strings.Repeat("\tNaN", count) + "\n" }
	for name, content := range map[string]string{
		"plain.ts":    "@classLabel true 1 2\n@data\n0,2,?,6,8:1\n0,4,8:2\n8,0:1\n",
		"stamped.ts":  "@timeStamps true\n@classLabel true 1 2\n@data\n(0,0),(1,2),(2,4),(3,6),(4,8):1\n(0:01,0),(1,4),(2,8):2\n(0,8),(1,0):1\n",
		"a_TRAIN.tsv": "1\t0\t2\t4\t6\t8" + padding(4) + "2\t0\t4\t8" + padding(6) + "1\t8\t0" + padding(7),
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, name, content), loaders.Options{})
			assertEqual(t, "series", d.Ragged, [][]float64{{0, 2, 4, 6, 8}, {0, 4, 8}, {8, 0}})
			assertEqual(t, "resampled rows", readRows(d), [][]float64{{0, 2, 4, 6, 8}, {0, 2, 4, 6, 8}, {8, 6, 4, 2, 0}})
			assertEqual(t, "labels", labelTexts(d.Labels), []string{"1", "2", "1"})
			assertEqual(t, "warns of timestamps", strings.Contains(formatLog(d), "timestamps"), name == "stamped.ts")
		})
	}
	assertOpenError(t, writeFile(t, "a.ts", "@classLabel true a\n@data\n1,2:3,4:a\n1,2:a\n"), loaders.Options{}, "line 4", "channels")
}

func TestTSHeaderDeclaresTheTask(t *testing.T) {
	for name, test := range map[string]struct {
		content      string
		isContinuous bool
	}{
		"target of few integers":     {"@targetLabel true\n@data\n1,2:10\n3,4:20\n5,6:10\n", true},
		"classes that are fractions": {"@classLabel true 0.5 1.5\n@data\n1,2:0.5\n3,4:1.5\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			assertEqual(t, "is continuous", mustOpen(t, writeFile(t, "t.ts", test.content), loaders.Options{}).Labels.IsContinuous(), test.isContinuous)
		})
	}
}

func TestLIBSVMVariants(t *testing.T) {
	for name, test := range map[string]struct {
		content                        string
		expectedLast                   float64
		expectedLabels, expectedGroups []string
	}{
		"tabs in a long line": {"1\t1:0.5" + strings.Repeat("0", 150) + "\t2:1.5" + strings.Repeat("0", 150) + "\n2\t2:2.5\n", 2.5, []string{"1", "2"}, nil},
		"nan":                 {"1 1:0.5 2:1.5\n2 2:nan\n", nan, []string{"1", "2"}, nil},
		"query ids":           {"1 qid:7 1:0.5 2:1.5\n2 qid:9 2:2.5 # note\n", 2.5, []string{"1", "2"}, []string{"7", "9"}},
		"multilabel":          {"1,2 1:0.5 2:1.5\n 2:2.5\n", 2.5, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, "t.svm", test.content), loaders.Options{})
			assertEqual(t, "rows", readRows(d), [][]float64{{0.5, 1.5}, {0, test.expectedLast}})
			assertEqual(t, "labels", labelTexts(d.Labels), test.expectedLabels)
			assertEqual(t, "groups", labelTexts(d.Groups), test.expectedGroups)
		})
	}
}

func TestGloVeWordMayBeADirectiveKeyword(t *testing.T) {
	for _, word := range []string{"@database", "@data", "@attribute", "@relation"} {
		content := generateLines(word+" 0.5 1.5 2.5", 3, func(i int) string { return fmt.Sprintf("w%d 0.25 %g 1.0", i, measurement(i)) })
		assertEqual(t, "first word", mustOpen(t, writeFile(t, "t.txt", content), loaders.Options{}).RowNames[0], word)
	}
}
