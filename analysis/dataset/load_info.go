package dataset

import "elbow/analysis/diagnostic"

// LoadInfo records how a loader read a Dataset.
type LoadInfo struct {
	Format string
	// Credit names the source and license of built-in data.
	Credit string
	// FieldNames are the columns, keys or arrays that could be chosen as label or group.
	FieldNames []string
	// Arrays lists the arrays of a container that can hold the samples, if it has more than one.
	Arrays []ArrayInfo
	// Ignored names the columns or arrays that no analysis uses.
	Ignored []string
	// LabelChoices lists the plausible label columns, best first, when no rule selects one.
	LabelChoices []string
	MissingCells int
	// DroppedRows counts the rows that were excluded for a missing cell.
	DroppedRows int
	// Decisions lists every inference, in the order it was made.
	Decisions []Decision
	// Diagnostics reports facts about the data that no option changes.
	Diagnostics diagnostic.List
	// Report is set for graphs.
	Report *LoadReport
}

// ArrayInfo describes one array of a container.
type ArrayInfo struct {
	// Name is the path in the container, which selects the array when the file is opened.
	Name  string `json:"name"`
	Shape []int  `json:"shape"`
	// IsSelected marks the array that holds the samples.
	IsSelected bool `json:"selected"`
}

// Decision is the outcome of one inference rule.
type Decision struct {
	// Subject is the name of a column or an array, or a property of the file such as "header".
	Subject string `json:"subject"`
	// Outcome is a Role for a column's role, and otherwise a short phrase such as "edge list".
	Outcome string `json:"outcome"`
	// Rule is the stable name of the rule that decided, such as "label-by-name".
	Rule string `json:"rule"`
	// Evidence states what the rule observed.
	Evidence string `json:"evidence"`
	// Flag is the command-line text that overrides the decision, or is empty.
	Flag string `json:"flag"`
	// IsSignificant marks a decision that changes results and that neither a flag, the format
	// nor a column's name makes obvious. Result screens show these.
	IsSignificant bool `json:"-"`
}
