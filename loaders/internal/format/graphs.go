package format

import (
	"context"

	"elbow/analysis/dataset"
)

// UnnamedWeight is the name that Options.Weight can give to the cells of a matrix, or to the third
// column of an edge list without a header.
const UnnamedWeight = "weight"

// DescribeGraph is the Describe of a format whose files always hold a graph.
func DescribeGraph(context.Context, *Request) (Description, error) {
	return Description{Kind: dataset.Graphs}, nil
}

// DecideNodeNames returns the decision that the node attribute with that name identifies the nodes.
func DecideNodeNames(attribute string) dataset.Decision {
	return dataset.Decision{Subject: "node ids", Outcome: attribute, Rule: "declared", Evidence: "every node has a distinct value of this attribute"}
}
