package saved

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/loaders"
)

// momentsVersion is the version of a moments file. Arrays and keys may be added without raising it.
const momentsVersion = 1

// Moments is the content of a file of elbow scree --moments.
type Moments struct {
	*spectrum.Moments
	Origin
}

// Origin records which rows Moments sum, and how they were read.
type Origin struct {
	Name string `json:"name"`
	// Digests has the dataset.ComputeDigest of each shard.
	Digests []string `json:"shards"`
	// CollapsedCount is the number of shards that have collapsed.
	CollapsedCount int                  `json:"collapsed_shards"`
	Scale          preprocess.ScaleMode `json:"scale"`
	NoCenter       bool                 `json:"no_center"`
	// ReadingFlags has the value of each reading flag that was given and can change the features.
	ReadingFlags map[string]string  `json:"reading"`
	Decisions    []dataset.Decision `json:"decisions"`
}

// momentsJSON is the array "metadata".
type momentsJSON struct {
	Origin
	preprocess.ShardProfile
	SampleShape  [4]int `json:"height_width_steps_channels"`
	IsSingleCell bool   `json:"single_cell"`
}

// momentArray is an array of a moments file, apart from its scalars and its metadata.
type momentArray struct {
	name       string
	values     *[]float64
	isSquare   bool
	isOptional bool
}

func listMomentArrays(m *spectrum.Moments) []momentArray {
	return []momentArray{
		{name: "mean", values: &m.Mean},
		{name: "mean_residual", values: &m.MeanResidual},
		{name: "gram", values: &m.Gram, isSquare: true},
		{name: "observed_counts", values: &m.ObservedCounts, isSquare: true, isOptional: true},
		{name: "observed_sums", values: &m.ObservedSums, isSquare: true, isOptional: true},
	}
}

// Write writes m as an .npz archive.
func (m *Moments) Write(w io.Writer) error {
	shape := m.Shape
	metadata, err := json.Marshal(momentsJSON{
		Origin: m.Origin, ShardProfile: m.Profile, IsSingleCell: m.IsSingleCell, SampleShape: [4]int{shape.Height, shape.Width, shape.Steps, shape.Channels},
	}, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	arrays := []loaders.NamedArray{
		loaders.NewScalarArray(loaders.MomentsVersionArray, momentsVersion),
		loaders.NewScalarArray("count", m.RowCount),
		loaders.NewByteArray("metadata", metadata),
	}
	for _, a := range listMomentArrays(m.Moments) {
		switch values := *a.values; {
		case values == nil:
		case a.isSquare:
			arrays = append(arrays, loaders.NewMatrixArray(a.name, dataset.NewMatrix(len(m.Mean), len(m.Mean), values)))
		default:
			arrays = append(arrays, loaders.NewVectorArray(a.name, values))
		}
	}
	return loaders.WriteArrays(w, arrays)
}

// readMoments reads the moments file at path. An error names the file.
func readMoments(ctx context.Context, path string) (*Moments, error) {
	arrays, err := loaders.ReadMatrices(ctx, path)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("%w: run its job again", err)
	}
	archive := momentArchive(arrays)
	if version := archive.getScalar(loaders.MomentsVersionArray); version > momentsVersion {
		return nil, fmt.Errorf("%s: saved in moments format %g, and this version reads format %d: %w", path, version, momentsVersion, errNewerFormat)
	}
	moments, err := archive.decode()
	if err != nil {
		return nil, fmt.Errorf("%s: the moments are damaged: %w", path, err)
	}
	return moments, nil
}

// momentArchive has the arrays of a moments file by name.
type momentArchive map[string]dataset.Matrix

// getScalar returns the only element of the array with that name, or NaN.
func (archive momentArchive) getScalar(name string) float64 {
	if values := dataset.CopyValues(archive[name]); len(values) == 1 {
		return values[0]
	}
	return math.NaN()
}

func (archive momentArchive) decode() (*Moments, error) {
	const maxRowCount = 1 << 53
	rowCount, columnCount := archive.getScalar("count"), archive["mean"].Rows()
	if !(archive.getScalar(loaders.MomentsVersionArray) >= 1 && rowCount >= 1 && rowCount <= maxRowCount) || columnCount == 0 {
		return nil, errors.New("the version, the count or the mean is missing")
	}
	var text []byte
	for _, value := range dataset.CopyValues(archive["metadata"]) {
		text = append(text, byte(value))
	}
	var metadata momentsJSON
	if err := json.Unmarshal(text, &metadata); err != nil || len(metadata.Digests) == 0 {
		return nil, cmp.Or(err, errors.New("the metadata lists no shards"))
	}
	shape := metadata.SampleShape
	moments := &spectrum.Moments{
		RowCount: int(rowCount), Profile: metadata.ShardProfile, IsSingleCell: metadata.IsSingleCell,
		Shape: dataset.Shape{Height: shape[0], Width: shape[1], Steps: shape[2], Channels: shape[3]},
	}
	_, hasCounts := archive["observed_counts"]
	for _, a := range listMomentArrays(moments) {
		if a.isOptional && !hasCounts {
			continue
		}
		*a.values = dataset.CopyValues(archive[a.name])
		isNonFinite := func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }
		expectedCols := 1
		if a.isSquare {
			expectedCols = columnCount
		}
		if x := archive[a.name]; x.Rows() != columnCount || x.Cols() != expectedCols || slices.ContainsFunc(*a.values, isNonFinite) {
			return nil, fmt.Errorf("%s is not a finite array for %d columns", a.name, columnCount)
		}
	}
	return &Moments{Moments: moments, Origin: metadata.Origin}, nil
}

// Analyze returns the spectrum of m. options.Scale and options.NoCenter, if set, replace those of m.
func (m *Moments) Analyze(ctx context.Context, options spectrum.Options) (Spectrum, error) {
	applied := *m
	applied.Scale, applied.NoCenter = cmp.Or(options.Scale, m.Scale), options.NoCenter || m.NoCenter
	options.Scale, options.NoCenter = applied.Scale, applied.NoCenter
	if m.Profile.Transform.IsExplicit() || options.Transform.IsExplicit() {
		options.Transform = m.Profile.Transform
	}
	options.TopFeatures = 0
	result, err := m.Moments.Analyze(ctx, m.Name, options)
	if err != nil {
		return Spectrum{}, fmt.Errorf("%s: %w", m.Name, err)
	}
	result.LoadOptions = m.ReadingFlags
	return Spectrum{Result: result, Decisions: m.Decisions, Moments: &applied}, nil
}
