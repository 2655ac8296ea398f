package xlsx

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// workbook is the workbook part, with the parts that all sheets share.
type workbook struct {
	Properties struct {
		// Uses1904 says that day 0 is 1904-01-01.
		Uses1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		IsPending bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
	Sheets []sheetEntry `xml:"sheets>sheet"`

	parts         parts
	sharedStrings [][]byte
	// isDateStyle has an entry for each cell style.
	isDateStyle []bool
}

type sheetEntry struct {
	Name           string `xml:"name,attr"`
	State          string `xml:"state,attr"`
	RelationshipID string `xml:"id,attr"`

	partName string
}

func openWorkbook(ctx context.Context, file *source.File) (*workbook, error) {
	p, err := openParts(ctx, file)
	if err != nil {
		return nil, err
	}
	name := p.findWorkbook(ctx)
	if path.Ext(name) == ".bin" {
		return nil, errors.New("binary workbooks (.xlsb) are not supported; save the sheet as .xlsx or CSV")
	}
	w := &workbook{parts: p}
	if err := p.unmarshal(ctx, name, w); err != nil {
		return nil, err
	}
	return w, w.readRelatedParts(ctx, name)
}

// readRelatedParts follows the relationships of the workbook part, and keeps only worksheets in Sheets.
func (w *workbook) readRelatedParts(ctx context.Context, workbookName string) error {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	directory, base := path.Split(workbookName)
	err := w.parts.unmarshal(ctx, directory+"_rels/"+base+".rels", &links)
	worksheetByID := map[string]string{}
	for _, link := range links.Relationship {
		if !strings.HasPrefix(link.Target, "/") {
			link.Target = directory + link.Target
		}
		name := normalizePartName(link.Target)
		switch kind := path.Base(link.Type); {
		case kind == "worksheet":
			worksheetByID[link.ID] = name
		case err != nil || w.parts.entryByName[name] == nil: // some writers link parts that they omit
		case kind == "sharedStrings":
			err = w.readSharedStrings(ctx, name)
		case kind == "styles":
			err = w.readStyles(ctx, name)
		}
	}
	for i := range w.Sheets {
		w.Sheets[i].partName = worksheetByID[w.Sheets[i].RelationshipID]
	}
	w.Sheets = slices.DeleteFunc(w.Sheets, func(entry sheetEntry) bool { return entry.partName == "" })
	return err
}

func (w *workbook) readSharedStrings(ctx context.Context, name string) error {
	const headerBytes = 24
	var text []byte
	var memory source.MemoryTracker
	return w.parts.visitElements(ctx, name, func(e element, isEnd bool) error {
		if isEnd && e.Name.Local == "t" {
			text = append(text, e.text...)
		} else if isEnd && e.Name.Local == "si" {
			w.sharedStrings = append(w.sharedStrings, unescapeString(text))
			if memory.Add(headerBytes+len(text)) != nil {
				return errTooLarge
			}
			text = text[:0]
		}
		return nil
	})
}

var escapePattern = notation.LazyRegexp(`_x[[:xdigit:]]{4}_`)

// unescapeString returns a copy of text with escapes such as _x000D_ decoded.
func unescapeString(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return bytes.Clone(text)
	}
	return escapePattern().ReplaceAllFunc(text, func(escape []byte) []byte {
		codePoint, _ := strconv.ParseUint(string(escape[2:6]), 16, 16) // the pattern has matched four digits
		return []byte(string(rune(codePoint)))
	})
}

func (w *workbook) readStyles(ctx context.Context, name string) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats    []numberFormat `xml:"numFmts>numFmt"`
		CellStyles []numberFormat `xml:"cellXfs>xf"`
	}
	err := w.parts.unmarshal(ctx, name, &styles)
	isDateByID := map[int]bool{}
	// The built-in date and time formats, including those of East Asian and Thai locales.
	for _, ids := range [][2]int{{14, 22}, {27, 36}, {45, 47}, {50, 58}, {71, 81}} {
		for id := ids[0]; id <= ids[1]; id++ {
			isDateByID[id] = true
		}
	}
	for _, custom := range styles.Formats {
		isDateByID[custom.ID] = isDateFormat(custom.Code)
	}
	for _, style := range styles.CellStyles {
		w.isDateStyle = append(w.isDateStyle, isDateByID[style.ID])
	}
	return err
}

// literalPattern matches the quoted, escaped, padding and bracketed parts of a number format.
var literalPattern = notation.LazyRegexp(`"[^"]*"|[\\_*].|\[[^\]]*\]`)

// isDateFormat reports whether a number format code shows a date or a time.
func isDateFormat(code string) bool {
	code = strings.ToLower(literalPattern().ReplaceAllString(code, ""))
	hasDigitPlaceholder := strings.ContainsAny(code, "#?0") && !strings.Contains(code, "s.0")
	return strings.ContainsAny(code, "ymdhs") && !hasDigitPlaceholder
}
