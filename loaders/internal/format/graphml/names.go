package graphml

import (
	"slices"
	"strconv"

	"elbow/loaders/internal/frame/graph"
)

// nameAttributes are the node attributes in which igraph keeps the identity of a node, in order
// of precedence. It writes "id" for a graph that it has read from GraphML.
var nameAttributes = [...]string{"name", "id"}

// nodeNames collects the values of nameAttributes.
type nodeNames struct {
	attributeByKey map[string]int
	// values has, for each attribute, the value of each node that has one.
	values [len(nameAttributes)]map[int32]string
	// nodeIndex and attribute identify the value being read.
	nodeIndex int32
	attribute int
}

func (n *nodeNames) declareKey(id, name string) {
	if attribute := slices.Index(nameAttributes[:], name); attribute >= 0 {
		if n.attributeByKey == nil {
			n.attributeByKey = map[string]int{}
		}
		n.attributeByKey[id] = attribute
		n.values[attribute] = map[int32]string{}
	}
}

// startValue reports whether a <data> element with that key holds a name.
func (n *nodeNames) startValue(key []byte) (isName bool) {
	n.attribute, isName = n.attributeByKey[string(key)]
	return isName
}

func (n *nodeNames) setValue(name string) { n.values[n.attribute][n.nodeIndex] = name }

// selectNames returns the first attribute that is distinct for every node, and its values. It
// returns nil unless ids are the positions n0, n1, …, which identify nothing across files.
func (n *nodeNames) selectNames(ids []string) (attribute string, names []string) {
	for attribute, values := range n.values {
		if len(values) != len(ids) {
			continue
		}
		names = make([]string, len(ids))
		for i, id := range ids {
			if id != "n"+strconv.Itoa(i) {
				return "", nil
			}
			names[i] = values[int32(i)]
		}
		if graph.AreDistinctNames(names) {
			return nameAttributes[attribute], names
		}
	}
	return "", nil
}
