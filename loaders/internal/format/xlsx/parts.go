package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// parts is the zip archive of a workbook, in which a part is an entry.
type parts struct {
	file        *source.File
	entryByName map[string]*zip.File
}

// normalizePartName removes the differences of case and separators that denote the same part.
func normalizePartName(name string) string {
	return path.Join("/", strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

func openParts(ctx context.Context, file *source.File) (parts, error) {
	entries, err := file.ZipEntries(ctx)
	p := parts{file, make(map[string]*zip.File, len(entries))}
	for _, entry := range entries {
		p.entryByName[normalizePartName(entry.Name)] = entry
	}
	return p, err
}

// findWorkbook returns the name of the workbook part, or "". A package that declares its content
// type by extension only has it under the conventional name.
func (p parts) findWorkbook(ctx context.Context) string {
	var types struct {
		Override []struct {
			PartName    string `xml:",attr"`
			ContentType string `xml:",attr"`
		}
	}
	_ = p.unmarshal(ctx, "/[content_types].xml", &types) // the conventional name needs no content types
	for _, part := range types.Override {
		isSpreadsheet := strings.Contains(part.ContentType, "spreadsheetml") || strings.Contains(part.ContentType, "ms-excel")
		if isSpreadsheet && strings.HasSuffix(part.ContentType, ".main+xml") {
			return normalizePartName(part.PartName)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.entryByName)) {
		if base := path.Base(name); base == "workbook.xml" || base == "workbook.bin" {
			return name
		}
	}
	return ""
}

// decode calls parse with a decoder of the named part.
func (p parts) decode(ctx context.Context, name string, parse func(*xml.Decoder) error) error {
	entry := p.entryByName[name]
	if entry == nil {
		return fmt.Errorf("the workbook is damaged: it has no part %s", message.Quote(name))
	}
	file, err := p.file.OpenZipEntry(ctx, entry)
	if err != nil {
		return err
	}
	if source.CheckMemory(float64(entry.UncompressedSize64)) != nil {
		return errTooLarge
	}
	reader, err := file.Text(ctx)
	if err != nil {
		return err
	}
	defer source.Close(reader)
	decoder := xml.NewDecoder(reader)
	// A part is UTF-8 or UTF-16, which File.Text has decoded by its byte order mark.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	err = parse(decoder)
	if _, isSyntaxError := errors.AsType[*xml.SyntaxError](err); isSyntaxError || errors.Is(err, io.EOF) {
		return fmt.Errorf("the workbook is damaged: part %s: %w", message.Quote(name), err)
	}
	return err
}

var errTooLarge = errors.New("the workbook does not fit in the memory available; save it as CSV and use --max-rows")

func (p parts) unmarshal(ctx context.Context, name string, value any) error {
	return p.decode(ctx, name, func(decoder *xml.Decoder) error { return decoder.Decode(value) })
}

// element is an XML element without its children.
type element struct {
	xml.StartElement
	// text is the character data after the last child. It is set only at the end of the element.
	text []byte
}

func (e element) getAttribute(name string) string {
	for _, attribute := range e.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// visitElements streams the named part, and calls visit at the start and the end of each element.
// It skips phonetic runs, whose text is not part of a string.
func (p parts) visitElements(ctx context.Context, name string, visit func(e element, isEnd bool) error) error {
	return p.decode(ctx, name, func(decoder *xml.Decoder) error {
		var text []byte
		depth, isPhonetic := 0, false
		for hasStarted := false; depth > 0 || !hasStarted; {
			token, err := decoder.RawToken()
			switch token := token.(type) {
			case xml.CharData:
				text = append(text, token...)
			case xml.StartElement:
				depth++
				hasStarted, text = true, text[:0]
				isPhonetic = isPhonetic || token.Name.Local == "rPh"
				err = visit(element{StartElement: token}, false)
			case xml.EndElement:
				depth--
				isPhonetic = isPhonetic && token.Name.Local != "rPh"
				if !isPhonetic {
					err = visit(element{xml.StartElement{Name: token.Name}, text}, true)
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
