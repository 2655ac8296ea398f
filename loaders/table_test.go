package loaders_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders"
)

func TestEquivalentFilesGiveEqualTables(t *testing.T) {
	const body = "1.5,2000,x\n-2.5,30,y\n3.25,4,x\n4.5,5,y\n"
	for name, content := range map[string]string{
		"plain.csv":           "a,b,c\n" + body,
		"no header.csv":       body,
		"no final newline":    "a,b,c\n" + strings.TrimSpace(body),
		"bom and crlf.csv":    "\uFEFFa,b,c\r\n" + strings.ReplaceAll(body, "\n", "\r\n"),
		"cr.csv":              "a,b,c\r" + strings.ReplaceAll(body, "\n", "\r"),
		"titles.csv":          "Survey 2024,,\nAuthor:,Ann,\nRows:,4,\n,,\na,b,c\n" + body,
		"unpadded titles.csv": "Survey\nsep=,\n\na,b,c\n" + body,
		"units.csv":           "a,b,c\ncm,cm,\n" + body,
		"dashes.csv":          "a,b,c\n-,-,\n" + body,
		"comments.csv":        "# made by hand\na,b,c\n# 9,9,x\n" + body + "# end\n",
		"total.csv":           "a,b,c\n" + body + "6.75,2039,Total\n",
		"footer.csv":          "a,b,c\n" + body + "\nSource: a survey\n",
		"joined.csv":          "a,b,c\n1.5,2000,x\n-2.5,30,y\na,b,c\n3.25,4,x\n4.5,5,y\n",
		"trailing.csv":        "a,b,c\n" + strings.ReplaceAll(body, "\n", ",\n"),
		"trailing header.csv": "a,b,c,\n" + body,
		"padded.csv":          "a, b, c\n" + strings.ReplaceAll(body, ",", " , "),
		"pipes.txt":           "a|b|c\n" + strings.ReplaceAll(body, ",", "|"),
		"aligned.txt":         "  a   b c\n" + strings.ReplaceAll(body, ",", " \t "),
		"spaced names.txt":    "size (cm)  mass (g)  c\n" + strings.ReplaceAll(body, ",", "   "),
		"prose title.txt":     "Measured by hand in May\n" + strings.ReplaceAll(body, ",", " "),
		"quoted.csv":          "\"a\",\"b\nb\",\"c\"\n\"1.5\",\"2,000\",\"x\"\n\"-2.5\",\"30\",\"y\"\n\"3.25\",\"4\",\"x\"\n\"4.5\",\"5\",\"y\"\n",
		"german.csv":          "a;b;c\n1,5;2.000;x\n-2,5;30;y\n3,25;4;x\n4,5;5;y\n",
		"french.tsv":          "a\tb\tc\n1,5\t2\u202f000\tx\n−2,5\t30\ty\n3,25\t4\tx\n4,5\t5\ty\n",
		"money.csv":           "a,b,c\n$1.50,2000 g,x\n($2.50),30 g,y\n$3.25,4 g,x\n$4.50,5 g,y\n",
		"full width.csv":      "a,b,c\n１.５,2000,ｘ\n-2.5,30,y\n3.25,4,x\n4.5,5,y\n",
		"compressed.csv":      compressGzip("a,b,c\n" + body),
		"archive.zip":         compressZip("__MACOSX/._t.csv", "resource fork", "t.csv", "a,b,c\n"+body),
		"misnamed.npy":        "a,b,c\n" + body,
		"lists.json":          `[["a","b","c"],[1.5,2000,"x"],[-2.5,30,"y"],[3.25,4,"x"],[4.5,5,"y"]]`,
		"columns.json":        `{"a":[1.5,-2.5,3.25,4.5],"b":[2000,30,4,5],"c":["x","y","x","y"],"note":"n"}`,
		"pandas.json":         `{"a":{"0":1.5,"1":-2.5,"2":3.25,"3":4.5},"b":{"0":2000,"1":30,"2":4,"3":5},"c":{"0":"x","1":"y","2":"x","3":"y"}}`,
		"split.json":          `{"columns":["a","b","c"],"index":[0,1,2,3],"data":[[1.5,2000,"x"],[-2.5,30,"y"],[3.25,4,"x"],[4.5,5,"y"]]}`,
		"wrapped.json":        "{\n\"rows\":[\n" + `{"a":1.5,"b":2000,"c":"x"},{"a":-2.5,"b":30,"c":"y"},{"a":3.25,"b":4,"c":"x"},{"a":4.5,"b":5,"c":"y"}]}`,
		"nested.jsonl":        `{"m":{"a":1.5,"b":2e3},"c":"x"}` + "\n" + `{"c":"y","m":{"b":30,"a":-2.5}}` + "\n" + `{"m":{"a":3.25,"b":4},"c":"x"}` + "\n" + `{"m":{"a":"4.5","b":5},"c":"y"}`,
		"weka.arff":           "@relation r\n@attribute 'a a' real\n@attribute b numeric\n@attribute c{x,y}\n@data\n1.5,2000,'x'\n% note\n-2.5, 30, y\n{0 3.25, 1 4}\n4.5,5,y,{2}\n",
		"sparse.svm":          "x 1:1.5 2:2000\ny qid:1 1:-2.5 2:30 # note\nx 2:4 1:3.25\ny 1:4.5 2:5\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, name, content), loaders.Options{})
			assertEqual(t, "rows", readRows(d), [][]float64{{1.5, 2000}, {-2.5, 30}, {3.25, 4}, {4.5, 5}})
			assertEqual(t, "labels", labelTexts(d.Labels), []string{"x", "y", "x", "y"})
		})
	}
}

func TestTotalRowWithoutNameIsSkipped(t *testing.T) {
	d := openCSV(t, generateLines("a,b", 6, func(i int) string { return fmt.Sprintf("%d.5,2.5", i%3) })+"9,15\n")
	assertEqual(t, "row count", d.Len(), 6)
	assertContains(t, formatLog(d), "line 8")
}

func TestAmbiguousDecimalSeparator(t *testing.T) {
	path := writeFile(t, "t.tsv", "a\tb\n1,234\t5\n2,345\t6\n")
	assertOpenError(t, path, loaders.Options{}, "line 2", "--decimal")
	assertEqual(t, "decimals", readRows(mustOpen(t, path, loaders.Options{Decimal: loaders.DecimalComma})), [][]float64{{1.234, 5}, {2.345, 6}})
	assertEqual(t, "thousands", readRows(mustOpen(t, path, loaders.Options{Decimal: loaders.DecimalPoint})), [][]float64{{1234, 5}, {2345, 6}})
}

func TestHeaderOption(t *testing.T) {
	path := writeFile(t, "t.csv", "0,1,2,3\n5,1,7,2\n3,8,2,9\n")
	assertContains(t, formatLog(mustOpen(t, path, loaders.Options{})), "--header no")
	assertEqual(t, "row count", mustOpen(t, path, loaders.Options{Header: loaders.HeaderNo}).Len(), 3)
	forced := mustOpen(t, writeFile(t, "t.csv", "7,3\n1.5,2\n2.5,9\n"), loaders.Options{Header: loaders.HeaderYes})
	assertEqual(t, "names", forced.FeatureNames, []string{"7", "3"})
}

func TestHeaderOfDecreasingNumbers(t *testing.T) {
	line := func(cell func(j int) float64) string {
		cells := make([]any, 12)
		for j := range cells {
			cells[j] = cell(j)
		}
		return joinCells(cells...)
	}
	matrix := func(header string, cell func(i, j int) float64) string {
		return generateLines(header, 20, func(i int) string { return line(func(j int) float64 { return cell(i, j) }) })
	}
	for _, c := range []struct {
		name, content    string
		expectedRowCount int
	}{
		{"wavenumbers", matrix(line(func(j int) float64 { return 4000 - 73.5*float64(j) }), func(i, j int) float64 { return measurement(12*i + j) }), 20},
		{"every row decreases", matrix("", func(i, j int) float64 { return measurement(i) / float64(j+1) }), 20},
		{"one smooth decay", matrix("", func(i, j int) float64 { return math.Exp(-float64(j)/3) + float64(min(i, 1))*measurement(i*j)/100 }), 20},
		{"blood pressures", "160,140,120,100\n131,152,118,127\n122,119,141,108\n", 3},
		{"years", "2024,2023,2022,2021\n131,152,118,127\n122,119,141,108\n", 2},
	} {
		t.Run(c.name, func(t *testing.T) { assertEqual(t, "row count", openCSV(t, c.content).Len(), c.expectedRowCount) })
	}
}

func TestFirstErrorIsReportedOnAnyThreadCount(t *testing.T) {
	const rowCount = 9000 // more than one block of text, with quoted line breaks across its end
	padding := strings.Repeat("word\n", 100)
	path := writeFile(t, "t.csv", generateLines("notes,v", rowCount, func(i int) string { return fmt.Sprintf("\"%s\",%d.5", padding, i) })+strings.Repeat("x,1,2\n", 30))
	for _, threadCount := range []int{1, 3} {
		_, err := loaders.Open(work.WithThreads(t.Context(), threadCount), path, loaders.Options{})
		assertContains(t, fmt.Sprint(err), fmt.Sprintf("line %d: found 3 fields", 2+101*rowCount))
	}
}

func TestInvalidTables(t *testing.T) {
	const valid = "a,b\n1,2\n3,4\n"
	for _, c := range []struct {
		name, content string
		opt           loaders.Options
		expected      []string
	}{
		{name: "blank", content: " \n\n", expected: []string{"empty"}},
		{name: "truncated row", content: "a,b,c\n1,2,3\n4,5,6\n7", expected: []string{"line 4", "1 field", "3"}},
		{name: "short first row", content: "a,b,c\n1.5,2\n4,5,6\n7,8,9\n1,2,3\n", expected: []string{"line 2", "2 fields"}},
		{name: "short row without header", content: "1.5,2\n4,5,6.5\n7,8,9.5\n1,2,3.5\n", expected: []string{"line 1", "2 fields"}},
		{name: "infinity", content: "a,b\n1,2\n3,-inf\n", expected: []string{"line 3", "b", "infinite"}},
		{name: "unknown label", content: valid, opt: loaders.Options{Label: "c"}, expected: []string{"--label c", "a, b"}},
		{name: "label is group", content: valid, opt: loaders.Options{Label: "a", Group: "a"}, expected: []string{"both"}},
		{name: "all ignored", content: valid, opt: loaders.Options{Ignore: "a,b"}, expected: []string{"no column is left"}},
		{name: "unknown encoding", content: valid, opt: loaders.Options{Encoding: "martian"}, expected: []string{"--encoding"}},
		{name: "all rows dropped", content: "a,b\n1,\n,4\n", opt: loaders.Options{Missing: loaders.MissingDrop}, expected: []string{"every row"}},
		{name: "not an image", content: valid, opt: loaders.Options{Kind: dataset.Images}, expected: []string{"square"}},
		{name: "truncated JSON", content: "[{\"a\":1},\n{\"a\":", expected: []string{"line 2", "JSON"}},
		{name: "deep JSON", content: strings.Repeat("[", 1000), expected: []string{"nested", "300"}},
		{name: "JSON graph", content: `{"directed":false,"nodes":[{"id":0},{"id":1}],"links":[{"source":0,"target":1}]}`, expected: []string{"graph", "GraphML"}},
		{name: "adjacency list", content: "0 1 2 3 4 5\n1 2 3\n2 3\n3 9\n4 6\n5\n", expected: []string{"fields"}},
		{name: "JSON settings", content: `{"name":"x"}`, expected: []string{"no table"}},
		{name: "LIBSVM index too large", content: "1 1:2\n1 2:1\n0 99999999999:1\n", expected: []string{"line 3"}},
		{name: "long ARFF row", content: "@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n1,2,3\n", expected: []string{"line 6", "3 fields"}},
		{name: "truncated word vectors", content: "5 3\na 1 2 3\nb 1 2 3\n", expected: []string{"5 words", "2"}},
		{name: "pickle", content: "\x80\x04\x95pickle", expected: []string{"pickle"}},
		{name: "HDF5", content: "\x89HDF\r\n\x1a\n", expected: []string{"HDF5", "truncated"}},
		{name: "MAT", content: "MATLAB 5.0 MAT-file\x00\x01IM", expected: []string{"MAT", "truncated"}},
		{name: "zip of two files", content: compressZip("a.csv", "1", "b.csv", "2"), expected: []string{"2 files"}},
		{name: "four gzip layers", content: compressGzip(compressGzip(compressGzip(compressGzip("1,2")))), expected: []string{"3 "}},
	} {
		t.Run(c.name, func(t *testing.T) { assertOpenError(t, writeFile(t, "bad.csv", c.content), c.opt, c.expected...) })
	}
}

func TestSampleNamedLikeATotalIsKept(t *testing.T) {
	films := generateLines("", 20, func(i int) string { return joinCells(fmt.Sprint("film ", i), 80.5+float64(i), measurement(i)) })
	for name, test := range map[string]struct {
		rows     string
		expected int
	}{
		"first sample": {"Total,82.5,1.5\n" + films, 21},
		"last sample":  {films + "Mean,82.5,1.5\n", 21},
		"total":        {films + "Total,1800,1.5\n", 20},
	} {
		assertEqual(t, name, openCSV(t, "title,minutes,score\n"+test.rows).Len(), test.expected)
	}
}
