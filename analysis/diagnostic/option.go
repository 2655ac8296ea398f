package diagnostic

// Option identifies a setting that a user can change.
type Option string

// The loader options.
const (
	Group      Option = "group"
	Ignore     Option = "ignore"
	Kind       Option = "kind"
	Label      Option = "label"
	LabelsFile Option = "labels"
	Layout     Option = "layout"
	MaxRows    Option = "max-rows"
	Missing    Option = "missing"
	Nodes      Option = "nodes"
	Packed     Option = "packed"
)

// The options of preprocessing and the spectrum.
const (
	Axis        Option = "axis"
	Edges       Option = "edges"
	Elbows      Option = "elbows"
	Scale       Option = "scale"
	Top         Option = "top"
	TopFeatures Option = "top-features"
	Transform   Option = "transform"
	Triangle    Option = "triangle"
)

// The split options.
const (
	CV        Option = "cv"
	NoShuffle Option = "no-shuffle"
	Test      Option = "test"
	TestRows  Option = "test-rows"
	TestSize  Option = "test-size"
	TrainRows Option = "train-rows"
)

// The KNN options.
const (
	Dims     Option = "dims"
	Features Option = "features"
	K        Option = "k"
	MaxK     Option = "max-k"
	Metric   Option = "metric"
	Scoring  Option = "scoring"
	Task     Option = "task"
	Ties     Option = "ties"
	Window   Option = "window"
)

// The recall options.
const (
	Rerank Option = "rerank"
)

// The options of the map.
const (
	Color       Option = "color"
	Components  Option = "components"
	Method      Option = "method"
	MinDistance Option = "min-dist"
	Neighbors   Option = "neighbors"
)

// The options of the metric table.
const (
	Discrepancy Option = "discrepancy"
	Epochs      Option = "epochs"
	Holdout     Option = "holdout"
	Models      Option = "models"
	Only        Option = "only"
	Repeats     Option = "repeats"
	Stats       Option = "stats"
)

// The generator options. Features is shared with KNN.
const (
	Const    Option = "const"
	MaxValue Option = "max-value"
	Offset   Option = "offset"
	Rows     Option = "rows"
	Steps    Option = "steps"
	Stride   Option = "stride"
)
