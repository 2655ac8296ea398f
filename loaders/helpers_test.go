package loaders_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

var nan = math.NaN()

// writeFiles writes alternating paths and contents to a new directory, and returns it.
func writeFiles(tb testing.TB, pathsAndContents ...string) string {
	tb.Helper()
	directory := tb.TempDir()
	for pair := range slices.Chunk(pathsAndContents, 2) {
		path := filepath.Join(directory, pair[0])
		requireNoError(tb, os.MkdirAll(filepath.Dir(path), 0o750))
		requireNoError(tb, os.WriteFile(path, []byte(pair[1]), 0o600))
	}
	return directory
}

func writeFile(tb testing.TB, name, content string) string {
	tb.Helper()
	return filepath.Join(writeFiles(tb, name, content), name)
}

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func mustOpen(tb testing.TB, path string, opt loaders.Options) *dataset.Dataset {
	tb.Helper()
	d, err := loaders.Open(tb.Context(), path, opt)
	requireNoError(tb, err)
	return d
}

// openCSV opens content, saved as a .csv file, with the default options.
func openCSV(tb testing.TB, content string) *dataset.Dataset {
	tb.Helper()
	return mustOpen(tb, writeFile(tb, "table.csv", content), loaders.Options{})
}

// assertEqual compares structurally. NaN equals NaN, and an empty slice equals nil.
func assertEqual[T any](tb testing.TB, subject string, actual, expected T) {
	tb.Helper()
	if difference := cmp.Diff(expected, actual, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); difference != "" {
		tb.Errorf("%s differs (-expected +actual):\n%s", subject, difference)
	}
}

func assertContains(tb testing.TB, text string, substrings ...string) {
	tb.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			tb.Errorf("%q does not contain %q", text, substring)
		}
	}
}

// assertOpenError requires a one-line error that contains the file name and the substrings.
func assertOpenError(tb testing.TB, path string, opt loaders.Options, substrings ...string) {
	tb.Helper()
	_, err := loaders.Open(tb.Context(), path, opt)
	if err == nil {
		tb.Fatalf("%s opens, expected an error with %q", path, substrings)
	}
	if strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "internal error") {
		tb.Errorf("error %q is not a one-line message", err)
	}
	assertContains(tb, err.Error(), append(substrings, filepath.Base(path))...)
}

// formatLog returns the significant decisions and the diagnostics of d, one per line.
func formatLog(d *dataset.Dataset) string {
	var lines []string
	for _, decision := range d.LoadInfo.Decisions {
		if decision.IsSignificant {
			lines = append(lines, strings.Join([]string{decision.Subject, decision.Outcome, decision.Evidence, decision.Flag}, "; "))
		}
	}
	for _, diagnostic := range d.LoadInfo.Diagnostics {
		lines = append(lines, diagnostic.Message)
	}
	return strings.Join(lines, "\n")
}

func readRows(d *dataset.Dataset) [][]float64 {
	rows := make([][]float64, d.X.Rows())
	for i := range rows {
		rows[i] = d.X.Row(i, make([]float64, d.X.Cols()))
	}
	return rows
}

func labelTexts(labels *dataset.Labels) []string {
	if labels == nil {
		return nil
	}
	texts := make([]string, len(labels.ClassIndices))
	for i := range texts {
		texts[i] = labels.Text(i)
	}
	return texts
}

func labelName(labels *dataset.Labels) string {
	if labels == nil {
		return ""
	}
	return labels.Name
}

// generateLines joins header, unless it is empty, and count generated lines.
func generateLines(header string, count int, line func(i int) string) string {
	var text strings.Builder
	if header != "" {
		text.WriteString(header + "\n")
	}
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// joinCells formats one CSV line.
func joinCells(cells ...any) string {
	return fmt.Sprintf(strings.Repeat(",%v", len(cells)), cells...)[1:]
}

// measurement returns a pseudorandom fraction that depends only on i.
func measurement(i int) float64 {
	return math.Round(100*math.Abs(math.Sin(float64(i*i+1))*9))/100 + 0.005
}

// sequence returns 0, 1, 2 and so on up to count-1.
func sequence(count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

func compressGzip(content string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return compressed.String()
}

// compressZip returns an archive of alternating names and contents.
func compressZip(namesAndContents ...string) string {
	var compressed bytes.Buffer
	w := zip.NewWriter(&compressed)
	for pair := range slices.Chunk(namesAndContents, 2) {
		entry, _ := w.Create(pair[0])
		_, _ = entry.Write([]byte(pair[1]))
	}
	_ = w.Close()
	return compressed.String()
}

func encodeBinary(order binary.ByteOrder, values ...any) string {
	var encoded []byte
	for _, value := range values {
		encoded, _ = binary.Append(encoded, order, value)
	}
	return string(encoded)
}

func encodeLittleEndian(values ...any) string { return encodeBinary(binary.LittleEndian, values...) }

func encodeTypedNPY(descr, fortranOrder, shape, data string) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, fortranOrder, shape)
	return "\x93NUMPY\x01\x00" + encodeLittleEndian(uint16(len(header))) + header + data
}

func encodeNPY(shape string, values ...float64) string {
	return encodeTypedNPY("'<f8'", "False", shape, encodeLittleEndian(values))
}
