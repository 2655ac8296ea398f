package assemble

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format/tenx"
	"elbow/loaders/internal/source"
)

// TenXFiles has the paths of the three files of a 10x count matrix.
type TenXFiles struct{ Matrix, Barcodes, Features string }

// Paths returns the three paths.
func (f TenXFiles) Paths() []string { return []string{f.Matrix, f.Barcodes, f.Features} }

// FindTenXFiles returns the files of each 10x matrix among paths.
func FindTenXFiles(paths ...string) (matrices []TenXFiles) {
	for _, path := range paths {
		prefix, isMatrix := strings.CutSuffix(source.TrimCompressionSuffix(path), tenx.MatrixSuffix)
		if !isMatrix {
			continue
		}
		findFile := func(suffix string) string {
			return findRegularFile(prefix+suffix+path[len(prefix+tenx.MatrixSuffix):], prefix+suffix, prefix+suffix+".gz")
		}
		files := TenXFiles{path, findFile(tenx.BarcodesSuffix), cmp.Or(findFile(tenx.FeaturesSuffix), findFile(tenx.GenesSuffix))}
		// A matrix may exist both compressed and uncompressed.
		isListed := slices.ContainsFunc(matrices, func(other TenXFiles) bool {
			return source.TrimCompressionSuffix(other.Matrix) == prefix+tenx.MatrixSuffix
		})
		if files.Barcodes != "" && files.Features != "" && !isListed {
			matrices = append(matrices, files)
		}
	}
	return matrices
}

// ReadTenXNames reads the barcodes and the features.
func (l Loader) ReadTenXNames(ctx context.Context, files TenXFiles) (*tenx.DirectoryReader, error) {
	reader := &tenx.DirectoryReader{}
	ctx = work.WithoutProgress(ctx)
	return reader, cmp.Or(l.WithFile(ctx, files.Barcodes, reader.ReadBarcodes), l.WithFile(ctx, files.Features, reader.ReadFeatures))
}

func (l Loader) readTenX(ctx context.Context, files TenXFiles) (d *dataset.Dataset, err error) {
	reader, err := l.ReadTenXNames(ctx, files)
	if err != nil {
		return nil, err
	}
	err = l.WithFile(ctx, files.Matrix, func(ctx context.Context, file *source.File) error {
		parsed, err := l.withOptions(config.Options{Kind: dataset.Table}).parseFile(ctx, file, 0)
		if err != nil {
			return err
		}
		if parsed.Content, err = reader.BuildContent(ctx, parsed.Sparse); err == nil {
			d, err = l.buildDataset(work.WithoutProgress(ctx), parsed)
		}
		return err
	})
	return d, err
}
