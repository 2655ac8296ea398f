// Package xlsx reads one worksheet of an Excel workbook (ECMA-376) as a table. It decodes the XML
// parts itself, because excelize's row iterator hides each cell's type, format and formula.
package xlsx

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/message"
)

// Format reads the sheet that Options.Array names, or else the visible one with the most numbers.
var Format = format.Format{Name: "xlsx", Extensions: []string{".xlsx", ".xlsm"}, Detect: detect, Read: read}

func detect(ctx context.Context, request *format.Request) bool {
	if !request.HasZipEntry(ctx, ".xml") {
		return false
	}
	parts, err := openParts(ctx, request.File)
	return err == nil && parts.findWorkbook(ctx) != ""
}

func read(ctx context.Context, request *format.Request) (*format.Content, error) {
	book, err := openWorkbook(ctx, request.File)
	if err != nil {
		return nil, err
	}
	candidates, err := book.listCandidateSheets(request.Options.Array)
	if err != nil {
		return nil, err
	}
	var best *sheet
	numericSheetCount := 0
	for _, entry := range candidates {
		s, err := book.readSheet(ctx, entry)
		if err != nil {
			return nil, fmt.Errorf("sheet %s: %w", message.Quote(entry.Name), err)
		}
		if s.numberCount > 0 {
			numericSheetCount++
		}
		if best == nil || len(best.rows) == 0 && len(s.rows) > 0 || s.numberCount > best.numberCount {
			best = s
		}
	}
	if best == nil {
		return nil, errEmpty
	}
	content, err := best.buildTable(ctx, request)
	if err != nil {
		return nil, err
	}
	content.UsesArray = true
	if numericSheetCount > 1 {
		content.Decide(dataset.Decision{
			Subject: "sheet", Outcome: best.name, Rule: "sheet-by-size", Flag: "--array NAME", IsSignificant: true,
			Evidence: fmt.Sprintf("%d sheets hold numbers and %s has the most", numericSheetCount, message.Quote(best.name)),
		})
	}
	return content, nil
}

var errEmpty = errors.New("the workbook is empty")

// listCandidateSheets returns the worksheet called requestedName, or for "" the visible ones.
func (w *workbook) listCandidateSheets(requestedName string) ([]sheetEntry, error) {
	if requestedName == "" {
		isHidden := func(entry sheetEntry) bool { return entry.State != "" && entry.State != "visible" && len(w.Sheets) > 1 }
		return slices.DeleteFunc(slices.Clone(w.Sheets), isHidden), nil
	}
	names := make([]string, len(w.Sheets))
	for i, entry := range w.Sheets {
		names[i] = entry.Name
	}
	index := config.FindName(names, requestedName)
	if index < 0 {
		return nil, fmt.Errorf("--array %s: there is no such sheet; there are %s", requestedName, message.List(names))
	}
	return w.Sheets[index : index+1], nil
}
