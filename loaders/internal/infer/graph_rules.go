package infer

import (
	"cmp"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/message"
)

// graphRule is one entry of an ordered list, of which the first that matches decides.
type graphRule struct {
	name              string
	matches           bool
	outcome, evidence string
	// flag overrides the outcome. Only significant rules, which are guesses, have one.
	flag string
}

// applyGraphRules returns the decision of the first rule that matches, or the zero value.
func applyGraphRules(subject string, rules []graphRule) dataset.Decision {
	for _, rule := range rules {
		if rule.matches {
			return dataset.Decision{
				Subject: subject, Outcome: rule.outcome, Rule: rule.name, Evidence: rule.evidence, Flag: rule.flag, IsSignificant: rule.flag != "",
			}
		}
	}
	return dataset.Decision{}
}

// HasGraphExtension reports whether name has an extension that only graph formats use.
func HasGraphExtension(name string) bool {
	return slices.Contains([]string{".graphml", ".gml", ".mtx", ".edgelist", ".edges", ".el", ".ncol"}, Extension(name))
}

// IsGraphName reports whether the name of a file denotes a graph.
func IsGraphName(name string) bool {
	return HasGraphExtension(name) || hasWord(name, "adj", "adjacency", "edges", "edgelist", "graph", "connectome", "connectivity")
}

// MayBeGraph reports whether opt and the name of a file allow a table or a matrix to be a graph.
func MayBeGraph(name string, opt config.Options) bool {
	switch {
	case opt.Kind != "":
		return opt.Kind == dataset.Graphs
	case len(opt.IgnoredNames()) > 0:
		return false
	case HasGraphExtension(name):
		return true
	}
	isCovariates := hasWord(name, "labels", "participants", "covariates", "phenotypes", "demographics", "metadata")
	return !isCovariates && (opt.RequestedColumn() == "" || opt.Labels != "")
}

// SelectWeight returns the entry of names, the numeric attributes of the edges, that holds the
// weight. It returns "" if every edge has weight 1. requested is Options.Weight.
func SelectWeight(names []string, requested string) (string, dataset.Decision, error) {
	candidates := []string{"weight", "weights", "value", "w", "count", "strength", "number_of_fibers"}
	if requested != "" {
		candidates = []string{requested}
	}
	name := ""
	if index := config.FindName(names, candidates...); index >= 0 && requested != config.None {
		name = names[index]
	}
	if name == "" && requested != "" && requested != config.None {
		return "", dataset.Decision{}, fmt.Errorf("--weight %s: no such numeric edge attribute; the edges have %s", requested, cmp.Or(message.List(names), "none"))
	}
	return name, applyGraphRules("edge weight", []graphRule{
		{"flag", requested != "", cmp.Or(name, config.None), "--weight names it", ""},
		{"weight-by-name", name != "", name, "a usual name of a weight", ""},
		{"no-attribute", len(names) == 0, config.None, "the edges have no numeric attribute", ""},
		{"no-weight-name", true, config.None, "no attribute is named weight, so edges count 1; they have " + message.List(names), "--weight"},
	}), nil
}

const (
	directed   = string(config.Directed)
	undirected = string(config.Undirected)
)

// applyDirectionRules reports whether a graph is directed: as requested, or else by rules.
func applyDirectionRules(requested config.Direction, rules ...graphRule) (bool, dataset.Decision) {
	flag := graphRule{"flag", requested != "", string(requested), "--direction names it", ""}
	decision := applyGraphRules("direction", append([]graphRule{flag}, rules...))
	return decision.Outcome == directed, decision
}

func inferEdgeDirection(r graph.Reciprocity, declared, requested config.Direction) (bool, dataset.Decision) {
	return applyDirectionRules(requested,
		graphRule{"declared", declared == config.Undirected || declared != "" && !r.IsSymmetric(), string(declared), "a comment states it", ""},
		graphRule{
			"unequal-pairs", r.Unequal > r.Equal/10 && r.Unequal > r.OneWay/100, directed,
			"some pairs are listed both ways with different weights", "--direction undirected",
		},
		graphRule{"mixed-pairs", r.Equal > 0 && r.OneWay > 0, undirected, "only some edges are listed both ways", "--direction directed"},
		graphRule{"consistent-pairs", true, undirected, "the edges are listed once, or both ways with equal weights", ""},
	)
}

// DetectDeclaredDirection reports whether a graph is directed, in a format that declares it.
func DetectDeclaredDirection(isDirected bool, requested config.Direction) (bool, dataset.Decision) {
	return applyDirectionRules(requested,
		graphRule{"declared", isDirected, directed, "the file declares it", ""},
		graphRule{"declared", true, undirected, "the file declares it", ""},
	)
}

// DetectMatrixDirection reports whether a dense adjacency matrix is directed.
func DetectMatrixDirection(m *graph.SquareMatrix, requested config.Direction) (bool, dataset.Decision) {
	return applyDirectionRules(requested,
		graphRule{"empty-triangle", m.IsLowerEmpty != m.IsUpperEmpty, undirected, "one triangle of the matrix is empty, so the other is mirrored", "--direction directed"},
		graphRule{"symmetric", m.IsSymmetric || m.IsLowerEmpty, undirected, "the matrix is symmetric", ""},
		graphRule{"asymmetric", true, directed, "the matrix is not symmetric", ""},
	)
}

// DetectSparseDirection reports whether a sparse adjacency matrix is directed.
func DetectSparseDirection(isSymmetric bool, requested config.Direction) (bool, dataset.Decision) {
	return applyDirectionRules(requested,
		graphRule{"symmetric", isSymmetric, undirected, "the matrix is symmetric", ""},
		graphRule{"asymmetric", true, directed, "the matrix is not symmetric", ""},
	)
}
