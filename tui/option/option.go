package option

// Command is a bit set of the commands that accept an option.
type Command uint32

// The commands. Explorer is the command line without a command.
const (
	Info Command = 1 << iota
	Scree
	Map
	KNN
	Sweep
	Compare
	Rank
	Recall
	Audit
	Tune
	Predict
	Explorer

	tuneCommands     = Tune | Predict
	knnCommands      = KNN | Sweep
	analysisCommands = Scree | Map | knnCommands | Compare | Rank | Recall | Audit | tuneCommands
	anyCommand       = Info | analysisCommands
)

// Name returns the name of a single command on the command line.
func (c Command) Name() string {
	return map[Command]string{Info: "info", Scree: "scree", Map: "map", KNN: "knn", Sweep: "sweep", Compare: "compare", Recall: "recall", Rank: "rank", Audit: "audit", Tune: "tune", Predict: "predict"}[c]
}

// Section is the heading of an option in the usage text.
type Section string

// The sections. Output options do not change a result, so the options dialog and the copied
// command omit them.
const (
	Analysis Section = "Analysis"
	Reading  Section = "Reading"
	Graphs   Section = "Graphs"
	Output   Section = "Output"
)

// Option is the declaration of one flag.
type Option struct {
	Name     string
	Help     string
	Commands Command
	Section  Section
	Accessor
}
