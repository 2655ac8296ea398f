package loaders_test

import (
	"fmt"
	"strings"
	"testing"

	"elbow/loaders"
)

func TestInvalidTextsAreMissingCells(t *testing.T) {
	d := openCSV(t, "a,b\nn.d.,1.5\n2.5,?\n3.5,2.5\n4.5,3.5\n-,4.5\n")
	assertEqual(t, "rows", readRows(d), [][]float64{{nan, 1.5}, {2.5, nan}, {3.5, 2.5}, {4.5, 3.5}, {nan, 4.5}})
	assertEqual(t, "missing cells", d.LoadInfo.MissingCells, 3)
	assertEqual(t, "HasMissing", d.X.HasMissing(), true)
	assertContains(t, formatLog(d), `"n.d." on line 2`, "--missing drop")
}

func TestMalformedNumberIsNeverImputed(t *testing.T) {
	path := writeFile(t, "t.csv", "a,b\n0.5,1.5\n<0.05,2\n3.5,2.5\n4.5,#DIV/0!\n")
	assertOpenError(t, path, loaders.Options{}, "line 3", "<0.05", "--missing drop", "--ignore")
	assertEqual(t, "complete rows", readRows(mustOpen(t, path, loaders.Options{Missing: loaders.MissingDrop})), [][]float64{{0.5, 1.5}, {3.5, 2.5}})
	assertEqual(t, "rows without the column", mustOpen(t, path, loaders.Options{Ignore: "a"}).Len(), 4)
}

func TestMissingCategoryCountsAsOneCell(t *testing.T) {
	path := writeFile(t, "t.csv", "a,color,label\n1.5,red,0\n2.5,NA,1\n3.5,blue,1\n4.5,red,0\n")
	d := mustOpen(t, path, loaders.Options{})
	assertEqual(t, "rows", readRows(d), [][]float64{{1.5, 0, 1}, {2.5, nan, nan}, {3.5, 1, 0}, {4.5, 0, 1}})
	assertEqual(t, "missing cells", d.LoadInfo.MissingCells, 1)
	assertEqual(t, "labels of complete rows", labelTexts(mustOpen(t, path, loaders.Options{Missing: loaders.MissingDrop}).Labels), []string{"0", "1", "0"})
}

// writeSpellingVariants writes a table in which every period-th row of one class is spelled variant.
func writeSpellingVariants(t *testing.T, usual, variant string, period int) string {
	t.Helper()
	return writeFile(t, "t.csv", generateLines("a,label", 40, func(i int) string {
		class := usual
		if i%2 == 1 {
			class = "z"
		} else if i/2%period == 1 {
			class = variant
		}
		return joinCells(measurement(i), class)
	}))
}

func TestRareSpellingsAreMerged(t *testing.T) {
	for _, c := range []struct {
		name, usual, variant string
		expectedClasses      []string
	}{
		{"case and separator", "red fox", "Red_Fox", []string{"red fox", "z"}},
		{"case of no", "no", "No", []string{"no", "z"}},
		{"final period", ">50K", ">50K.", []string{">50K", "z"}},
		{"sign", "CD4", "CD4-", []string{"CD4", "CD4-", "z"}},
		{"single letter", "a", "A", []string{"A", "a", "z"}},
		{"point between digits", "v1.5", "v15", []string{"v1.5", "v15", "z"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			assertEqual(t, "classes", mustOpen(t, writeSpellingVariants(t, c.usual, c.variant, 10), loaders.Options{}).Labels.Classes, c.expectedClasses)
		})
	}
}

func TestFrequentSpellingsNeedAnOption(t *testing.T) {
	assertOpenError(t, writeSpellingVariants(t, "AA", "Aa", 10), loaders.Options{}, "--spelling")
	path := writeSpellingVariants(t, "Polish", "polish", 2)
	assertOpenError(t, path, loaders.Options{}, `"Polish"`, `"polish"`, "--spelling")
	assertEqual(t, "merged", mustOpen(t, path, loaders.Options{Spelling: loaders.SpellingMerge}).Labels.Classes, []string{"Polish", "z"})
	assertEqual(t, "kept", mustOpen(t, path, loaders.Options{Spelling: loaders.SpellingKeep}).Labels.Classes, []string{"Polish", "polish", "z"})
	assertEqual(t, "rows without the column", mustOpen(t, path, loaders.Options{Ignore: "label"}).Len(), 40)
}

func TestLabelsKeepTheirSpelling(t *testing.T) {
	const latin1 = "a,label\n1.5,caf\xe9\n2.5,caf\xe8\n"
	for _, c := range []struct {
		name, content   string
		opt             loaders.Options
		expectedClasses []string
	}{
		{"invalid UTF-8", latin1, loaders.Options{}, []string{`caf\xE8`, `caf\xE9`}},
		{"named encoding", latin1, loaders.Options{Encoding: "latin-1"}, []string{"cafè", "café"}},
		{"long integers", "a,label\n1.5,9007199254740993\n2.5,9007199254740992\n", loaders.Options{}, []string{"9007199254740992", "9007199254740993"}},
		{
			"combining and control characters", "a,label\n1.5,caf\u00e9\n2.5,cafe\u0301\n3.5,Café\n4.5,\x1b[2J\n",
			loaders.Options{Spelling: loaders.SpellingKeep}, []string{"Café", `\x1B[2J`, "café"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			assertEqual(t, "classes", mustOpen(t, writeFile(t, "t.csv", c.content), c.opt).Labels.Classes, c.expectedClasses)
		})
	}
	assertContains(t, formatLog(openCSV(t, latin1)), "--encoding")
	assertOpenError(t, writeFile(t, "t.csv", "a,label\n1.5,\x81\xff\n2.5,b\n"), loaders.Options{Encoding: "shift_jis"}, "line 2", "--encoding")
}

func TestVectorColumnIsTheOnlyFeature(t *testing.T) {
	path := writeFile(t, "t.csv", "score,small,embedding,label\n7.5,\"[1, 2]\",[1. 2.5 3.],a\n8.5,\"[3, 4]\",\"[4.\n 5. 6.]\",b\n")
	d := mustOpen(t, path, loaders.Options{})
	assertEqual(t, "rows", readRows(d), [][]float64{{1, 2.5, 3}, {4, 5, 6}})
	assertEqual(t, "IsEmbedding", d.IsEmbedding, true)
	assertEqual(t, "ignored", d.LoadInfo.Ignored, []string{"score", "small"})
	assertEqual(t, "rows of --array", readRows(mustOpen(t, path, loaders.Options{Array: "small"})), [][]float64{{1, 2}, {3, 4}})
}

func TestShortAndRaggedListsAreIgnored(t *testing.T) {
	d := openCSV(t, "a,b,c,at,tokens\n0.5,1,2,[1 2],[1]\n1.5,3,9,[3 4],[1 2]\n2.5,7,5,[5 6],[1 2 3]\n")
	assertEqual(t, "features", d.FeatureNames, []string{"a", "b", "c"})
	assertEqual(t, "ignored", d.LoadInfo.Ignored, []string{"at", "tokens"})
}

func TestJSONObjectOfVectors(t *testing.T) {
	members := generateLines("", 12, func(i int) string { return fmt.Sprintf(`"w%d": [%d, 0.5],`, i, i) })
	d := mustOpen(t, writeFile(t, "t.json", "{"+strings.TrimSuffix(members, ",\n")+"}"), loaders.Options{})
	assertEqual(t, "row name", d.RowNames[11], "w11")
	assertEqual(t, "row", readRows(d)[11], []float64{11, 0.5})
}

func TestVectorsWithLineBreaks(t *testing.T) {
	wrapped := strings.Repeat(" 0.25 -1.5 0.125 2.5 -0.75 1.5\n", 8)
	d := openCSV(t, generateLines("text,embedding,label", 40, func(i int) string {
		return fmt.Sprintf("doc number %d,\"[%s %v]\",%c", i, wrapped, measurement(i), 'a'+i%2)
	}))
	assertEqual(t, "shape", []int{d.Len(), d.X.Cols()}, []int{40, 49})
	assertEqual(t, "label", labelName(d.Labels), "label")
}

func TestSmallIntegersAreStoredAsBytes(t *testing.T) {
	for _, c := range []struct {
		name, content string
		expectedBytes int
	}{
		{"array from 0 to 255", encodeNPY("1, 2", 0, 255), 2},
		{"table from 0 to 255", "a,b\n0,255\n", 2},
		{"too large", encodeNPY("1, 2", 0, 256), 16},
		{"negative", encodeNPY("1, 2", 0, -1), 16},
		{"fraction", encodeNPY("1, 2", 0, 0.5), 16},
	} {
		t.Run(c.name, func(t *testing.T) { assertEqual(t, "size", openCSV(t, c.content).X.SizeBytes(), c.expectedBytes) })
	}
}

func TestColumnOfOneMarkIsAnIndicator(t *testing.T) {
	d := openCSV(t, "a,bread,label\n1.5,x,u\n2.5,,v\n3.5,x,u\n4.5,,u\n")
	assertEqual(t, "rows", readRows(d), [][]float64{{1.5, 1}, {2.5, 0}, {3.5, 1}, {4.5, 0}})
}

func TestOrangeHeaderDeclaresRoles(t *testing.T) {
	content := "kind\tsize\tbatch\tlegs\nd\tc\tc\t2 4\nclass\t\tmeta\t\n" +
		generateLines("", 12, func(i int) string {
			return fmt.Sprintf("%d\t%v\t%v\t%d", i%3, measurement(i), measurement(i+20), 2+i%2*2)
		})
	d := mustOpen(t, writeFile(t, "zoo.tab", content), loaders.Options{})
	assertEqual(t, "roles", getRoles(d), roles{Label: "kind", Features: names("size", "legs=2", "legs=4"), Ignored: names("batch")})
	assertEqual(t, "row count", d.Len(), 12)
}
