package synth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// BrainRank is the planted rank of each graph from GenerateBrains, which is its number of modules.
const BrainRank = 6

const (
	brainCount     = 80
	brainNodeCount = 12 * BrainRank
)

// GenerateBrains generates weighted graphs from a stochastic block model that resembles connectomes:
// edges are dense within a module and sparse between modules. In the patient class, boundary nodes
// are more often assigned to the next module. The two classes overlap.
func GenerateBrains() *dataset.Dataset {
	ids := make([]string, brainNodeCount)
	for i := range ids {
		ids[i] = strconv.Itoa(i + 1)
	}
	data := &dataset.Dataset{Name: "brains", Kind: dataset.Graphs, LoadInfo: dataset.LoadInfo{
		Credit: fmt.Sprintf("drawn with %d planted modules, so each graph's rank is %[1]d plus noise", BrainRank),
		Report: &dataset.LoadReport{Found: brainCount, Remaining: brainCount},
	}}
	random := work.NewRandom(0, "brains")
	labels := make([]string, brainCount)
	for i := range labels {
		isPatient := i%2 == 1
		labels[i] = "control"
		if isPatient {
			labels[i] = "patient"
		}
		graph := dataset.NewGraphFromDense(ids, false, sampleAdjacency(random, isPatient))
		graph.Name = fmt.Sprintf("brain-%02d", i+1)
		data.Graphs = append(data.Graphs, graph)
		data.RowNames = append(data.RowNames, graph.Name)
	}
	data.Labels = dataset.NewLabels("diagnosis", labels)
	return data
}

// sampleModules returns the module of each node. The last boundarySize nodes of a module move to
// the next module with reassignProbability.
func sampleModules(random *rand.Rand, isPatient bool) (modules [brainNodeCount]int) {
	const moduleSize, boundarySize = brainNodeCount / BrainRank, 2
	reassignProbability := 0.3
	if isPatient {
		reassignProbability = 1 - reassignProbability
	}
	for i := range modules {
		modules[i] = i / moduleSize
		if i%moduleSize >= moduleSize-boundarySize && random.Float64() < reassignProbability {
			modules[i] = (modules[i] + 1) % BrainRank
		}
	}
	return modules
}

// sampleAdjacency returns a symmetric matrix of log-normal fiber counts, in row-major order.
func sampleAdjacency(random *rand.Rand, isPatient bool) []float64 {
	modules := sampleModules(random, isPatient)
	weights := make([]float64, brainNodeCount*brainNodeCount)
	for i := range brainNodeCount {
		for j := i + 1; j < brainNodeCount; j++ {
			edgeProbability, medianWeight := 0.2, 30.0
			if modules[i] == modules[j] {
				edgeProbability, medianWeight = 0.95, 100
			}
			if random.Float64() < edgeProbability {
				weight := math.Ceil(medianWeight * math.Exp(0.2*random.NormFloat64()))
				weights[i*brainNodeCount+j], weights[j*brainNodeCount+i] = weight, weight
			}
		}
	}
	return weights
}
