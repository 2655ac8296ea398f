// Package ts reads the .ts format of the UCR and UEA archives. Each line is a series, with
// commas between steps, colons between channels, and the label last.
package ts

import (
	"bytes"
	"context"
	"errors"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/directive"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Format reads .ts files.
var Format = format.Format{
	Name:       "ts",
	Extensions: []string{".ts"},
	Detect: func(_ context.Context, request *format.Request) bool {
		return directive.Detect(request, "@problemname", "@data", ".ts")
	},
	Describe: func(context.Context, *format.Request) (format.Description, error) {
		return format.Description{Kind: dataset.Series}, nil
	},
	Read: format.ReadLines(read),
}

type header struct{ hasClass, hasTarget, hasTimestamps, isEqualLength bool }

func read(ctx context.Context, request *format.Request, lines *source.Lines) (*format.Content, error) {
	var h header
	if err := directive.ReadHeader(lines, h.parseDirective); err != nil {
		return nil, err
	}
	builder := request.NewBuilder("series")
	if h.hasClass || h.hasTarget {
		label := frame.Declaration{Role: dataset.RoleLabel, IsContinuous: h.hasTarget}
		if !h.hasTarget {
			label.Type = dataset.TypeCategorical
		}
		builder.Columns = append(builder.Columns, &frame.Column{Name: "class", Declared: label})
	}
	if err := builder.AddAllLines(ctx, lines, source.IsComment, h.parseLine); err != nil {
		return nil, err
	}
	content, err := format.NewTableContent(builder)
	if err != nil {
		return nil, err
	}
	if h.hasTimestamps {
		content.Warnf(directive.TimestampWarning)
	}
	return content, directive.DeclareSeries(content.Table, 0, h.isEqualLength)
}

func (h *header) parseDirective(keyword string, arguments []byte) error {
	token, _ := notation.CutToken(arguments)
	isTrue := bytes.EqualFold(token, []byte("true"))
	switch keyword {
	case "@classlabel":
		h.hasClass = isTrue
	case "@targetlabel":
		h.hasTarget = isTrue
	case "@timestamps":
		h.hasTimestamps = isTrue
	case "@equallength":
		h.isEqualLength = isTrue
	}
	return nil
}

// observationPattern matches "(timestamp,value)".
var observationPattern = notation.LazyRegexp(`\([^()]*,([^(),]*)\)`)

func (h *header) parseLine(_ int, text []byte, record *frame.Record) error {
	if h.hasTimestamps {
		text = observationPattern().ReplaceAll(text, []byte("$1"))
	}
	fields := bytes.Split(text, []byte(":"))
	if !h.hasClass && !h.hasTarget {
		return directive.AddSeries(record, fields)
	}
	last := len(fields) - 1
	if last == 0 {
		return errors.New("the series has no label after a colon; the file may be truncated")
	}
	err := directive.AddSeries(record, fields[:last])
	label := bytes.TrimSpace(fields[last])
	if string(label) == "?" {
		label = nil
	}
	record.AddText(label)
	return err
}
