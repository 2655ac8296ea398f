package loaders_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"elbow/loaders"
)

// setRows writes rows to a sheet from column A and row 1 on. It creates the sheet if needed.
func setRows(tb testing.TB, book *excelize.File, sheet string, rows ...[]any) {
	tb.Helper()
	_, err := book.NewSheet(sheet)
	requireNoError(tb, err)
	for i, row := range rows {
		requireNoError(tb, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
}

func encodeWorkbook(tb testing.TB, book *excelize.File) string {
	tb.Helper()
	encoded, err := book.WriteToBuffer()
	requireNoError(tb, err)
	return encoded.String()
}

// encodeSheetXML returns a minimal workbook, whose parts are not under xl/, with the given rows.
func encodeSheetXML(workbookElements, rows string) string {
	return compressZip(
		"[Content_Types].xml", `<Types><Override PartName="/Book.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
		"book.xml", `<x:workbook xmlns:x="x" xmlns:r="r"><x:sheets><x:sheet name="s" r:id="a"/></x:sheets>`+workbookElements+`</x:workbook>`,
		"_rels/book.xml.rels", `<Relationships><Relationship Id="a" Type="http://schemas/worksheet" Target="data/s.xml"/></Relationships>`,
		"data/s.xml", `<worksheet><sheetData>`+rows+`</sheetData></worksheet>`,
	)
}

func TestWorkbookSheetWithTheMostNumbersIsRead(t *testing.T) {
	book := excelize.NewFile()
	setRows(t, book, "Sheet1", []any{"Read me first"})
	// The sheets differ only after their first 200 rows.
	for name, rowCount := range map[string]int{"short": 250, "long": 300, "hidden": 400} {
		rows := [][]any{{}, {nil, "day", "size", "label"}}
		for i := range rowCount {
			rows = append(rows, []any{nil, time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC), measurement(i), name[i%2:]})
		}
		setRows(t, book, name, rows...)
	}
	requireNoError(t, book.SetSheetVisible("hidden", false))
	path := writeFile(t, "t.xlsx", encodeWorkbook(t, book))

	d := mustOpen(t, path, loaders.Options{})
	assertEqual(t, "first rows", readRows(d)[:2], [][]float64{{measurement(0)}, {measurement(1)}})
	assertEqual(t, "ignored", d.LoadInfo.Ignored, []string{"day"})
	assertEqual(t, "classes", d.Labels.Classes, []string{"long", "ong"})
	assertEqual(t, "first day", d.ColumnValues(0).Numbers[0], float64(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Unix()))
	assertContains(t, formatLog(d), "--array")
	assertEqual(t, "requested sheet", mustOpen(t, path, loaders.Options{Array: "short"}).Labels.Classes, []string{"hort", "short"})
	assertOpenError(t, path, loaders.Options{Array: "other"}, "no such sheet", "short")
}

func TestWorkbookNumberFormatDeclaresDates(t *testing.T) {
	for code, isDate := range map[string]bool{
		"d-mmm": true, `yyyy"年"m"月"d"日"`: true, "[$-F800]dddd": true, "mm:ss.00": true,
		"General": false, `0.0 "days"`: false, `0\m`: false, "[Red]0.00E+00": false,
	} {
		t.Run(code, func(t *testing.T) {
			const firstValueRow = 15
			book, rows := excelize.NewFile(), [][]any{{"size", "value"}}
			for i := range 30 {
				rows = append(rows, []any{measurement(i), 45000 + i*i%17}[:1+min(1, i/firstValueRow)])
			}
			setRows(t, book, "Sheet1", rows...)
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			requireNoError(t, err)
			requireNoError(t, book.SetCellStyle("Sheet1", "B2", "B31", style))
			d := mustOpen(t, writeFile(t, "t.xlsx", encodeWorkbook(t, book)), loaders.Options{})
			assertEqual(t, "is ignored as a date", d.X.Cols() == 1, isDate)
		})
	}
}

func TestWorkbookTextNumbersReadAsInCSV(t *testing.T) {
	rows, csv := [][]any{{"price", "count"}}, "price;count\n"
	for _, texts := range [][2]string{{"2.729", "1.250"}, {"6.517,47", "3.500"}, {"12,5", "17"}} {
		rows, csv = append(rows, []any{texts[0], texts[1]}), csv+strings.Join(texts[:], ";")+"\n"
	}
	book := excelize.NewFile()
	setRows(t, book, "Sheet1", rows...)
	expected := [][]float64{{2729, 1250}, {6517.47, 3500}, {12.5, 17}}
	assertEqual(t, "workbook", readRows(mustOpen(t, writeFile(t, "t.xlsx", encodeWorkbook(t, book)), loaders.Options{})), expected)
	assertEqual(t, "CSV", readRows(openCSV(t, csv)), expected)
}

func TestWorkbookMergedCellsFillTheirRows(t *testing.T) {
	book := excelize.NewFile()
	setRows(t, book, "Sheet1", []any{"Visits"}, []any{"subject", "size", "label"},
		[]any{"ann", 0.5, "sick"}, []any{nil, 1.5}, []any{"bob", 2.5}, []any{nil, 3.5, "well"})
	for _, corners := range [][2]string{{"A1", "C1"}, {"A5", "A6"}, {"A3", "A4"}, {"C3", "C5"}} {
		requireNoError(t, book.MergeCell("Sheet1", corners[0], corners[1]))
	}
	d := mustOpen(t, writeFile(t, "t.xlsx", encodeWorkbook(t, book)), loaders.Options{})
	assertEqual(t, "groups", labelTexts(d.Groups), []string{"ann", "ann", "bob", "bob"})
	assertEqual(t, "labels", labelTexts(d.Labels), []string{"sick", "sick", "sick", "well"})
}

const sheetHeaderXML = `<row><c t="inlineStr"><is><r><t>si</t></r><r><t>z_x0065_</t></r><rPh><t>phonetic</t></rPh></is></c><c t="str"><v>twice</v></c></row>`

func TestWorkbookFormulaResults(t *testing.T) {
	for name, test := range map[string]struct {
		calculation, result string
		expectedNames       []string
		expectsWarning      bool
	}{
		"stored":                {"", "<v>2.5</v>", []string{"size", "twice"}, false},
		"stored zeros":          {"", "<v>0</v>", []string{"size", "twice"}, false},
		"absent":                {"", "<v/>", []string{"size"}, true},
		"placeholder zeros":     {`<x:calcPr fullCalcOnLoad="1"/>`, "<v>0</v>", []string{"size"}, true},
		"stored and recomputed": {`<x:calcPr fullCalcOnLoad="1"/>`, "<v>2.5</v>", []string{"size", "twice"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			rows := generateLines(sheetHeaderXML, 4, func(i int) string {
				return fmt.Sprintf("<row><c><v>%g</v></c><c><f>2*A2</f>%s</c></row>", measurement(i), test.result)
			})
			d := mustOpen(t, writeFile(t, "t.xlsx", encodeSheetXML(test.calculation, rows)), loaders.Options{})
			assertEqual(t, "features", d.FeatureNames, test.expectedNames)
			assertEqual(t, "warns", strings.Contains(formatLog(d), "4 formulas"), test.expectsWarning)
		})
	}
}

func TestInvalidWorkbooks(t *testing.T) {
	for name, test := range map[string]struct{ content, expected string }{
		"no cells":              {encodeSheetXML("", ""), "empty"},
		"only a header":         {encodeSheetXML("", sheetHeaderXML), "no data rows"},
		"only formulas":         {encodeSheetXML("", "<row><c><f>1+1</f></c></row>"), "formula"},
		"unknown shared string": {encodeSheetXML("", `<row><c t="s"><v>3</v></c></row>`), "row 1"},
		"unclosed element":      {encodeSheetXML("", "<row><c>"), "damaged"},
		"binary workbook":       {compressZip("[Content_Types].xml", "<Types/>", "xl/workbook.bin", "\x83\x01"), ".xlsb"},
	} {
		t.Run(name, func(t *testing.T) {
			assertOpenError(t, writeFile(t, "t.xlsx", test.content), loaders.Options{}, test.expected)
		})
	}
}
