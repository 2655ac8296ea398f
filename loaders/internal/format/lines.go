package format

import (
	"context"

	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/source"
)

// ReadLines turns a parser of the lines of a file into a Format.Read function.
func ReadLines(parse func(ctx context.Context, request *Request, lines *source.Lines) (*Content, error)) func(context.Context, *Request) (*Content, error) {
	return func(ctx context.Context, request *Request) (*Content, error) {
		lines, err := request.File.Lines(ctx)
		if err != nil {
			return nil, err
		}
		defer source.Close(lines)
		return parse(ctx, request, lines)
	}
}

// NewTableContent finishes builder and returns its table.
func NewTableContent(builder *frame.Builder) (*Content, error) {
	table, err := builder.Finish()
	return &Content{Table: table}, err
}
