package json

import (
	"fmt"
	"testing"

	"elbow/analysis/work"
	"elbow/loaders/internal/frame"
)

func TestFlatParserAgreesWithTheGeneralParser(t *testing.T) {
	const lineCount = 20_000
	values := []string{
		"0", "-0", "12", "-1.5", "0.25e-3", "1E2", "1e999", "01", "-01", "1.", ".5", "-.5", "1.e2", "-", "+1", "1234567890123456789",
		"0.000000000000000000012345", "null", "true", "false", "nul", "NaN", `""`, `"a b"`, `" 7 "`, `"007"`, `"[1, 2]"`, `"NaN"`, `"a\n"`, "\"\t\"",
		"[]", "[1]", "[1, -2.5,3]", "[1,]", "[01]", "[null]", "[1234567890123456789]", `["a"]`, "[[1]]", `{"c":1}`, "",
	}
	const punctuation = ` ,:"{}[].-e0`
	random, acceptedCount := work.NewRandom(0, "lines"), 0
	for range lineCount {
		line := fmt.Appendf(nil, `{"a":%s, "b": %s}`, values[random.IntN(len(values))], values[random.IntN(len(values))])
		if random.IntN(2) == 0 {
			line[random.IntN(len(line))] = punctuation[random.IntN(len(punctuation))]
		}
		var actual, expected frame.Record
		if !parseFlatObject(line, &actual) {
			continue
		}
		acceptedCount++
		row, _, err := parseValue(line)
		if err == nil {
			err = rowSchema{}.parseRow(row, &expected)
		}
		if err != nil || fmt.Sprint(actual) != fmt.Sprint(expected) {
			t.Fatalf("%s gives %v, expected %v and error %v", line, actual, expected, err)
		}
	}
	if acceptedCount < lineCount/20 {
		t.Errorf("only %d of %d lines were accepted", acceptedCount, lineCount)
	}
}
