package format

import (
	"context"

	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// ArrayFormat is a format whose header locates n-dimensional arrays.
type ArrayFormat struct {
	Name       string
	Extensions []string
	Detect     func(ctx context.Context, request *Request) bool
	// ReadHeaders returns the arrays of file without reading their elements.
	ReadHeaders func(ctx context.Context, file *source.File) ([]*array.Array, error)
	IsEmbedding bool
}

// ToFormat derives Describe and Read from ReadHeaders.
func (a ArrayFormat) ToFormat() Format {
	return Format{
		Name: a.Name, Extensions: a.Extensions, Detect: a.Detect,
		Describe: func(ctx context.Context, request *Request) (Description, error) {
			arrays, err := a.ReadHeaders(ctx, request.File)
			if err != nil {
				return Description{}, err
			}
			return Description{Arrays: arrays, IsNotData: len(arrays) == 0}, nil
		},
		Read: func(ctx context.Context, request *Request) (*Content, error) {
			arrays, err := a.ReadHeaders(ctx, request.File)
			return &Content{Arrays: arrays, IsEmbedding: a.IsEmbedding}, err
		},
	}
}
