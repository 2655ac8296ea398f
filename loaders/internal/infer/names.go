package infer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"elbow/loaders/internal/notation"
)

// The word lists for the names of columns, arrays and files. Those for graphs are in graph_*.go.
var (
	labelNames     = []string{"y", "labels", "label", "targets", "target"}
	sampleNames    = []string{"x", "images", "imgs", "features", "data", "embeddings", "inputs", "vectors", "graphs", "adjacency", "series"}
	groupNames     = []string{"groups", "subject", "subjects"}
	embeddingWords = []string{"embeddings", "embedding", "emb", "vectors", "vector", "latents"}
	idWords        = []string{"index", "row", "no", "nr", "key", "serial", "sample", "record", "case", "obs", "code", "gene", "entrez", "probe"}
	trainWords     = []string{"train", "training"}
	splitNames     = []string{"train", "training", "test", "val", "valid", "validation"}
)

// labelNameRank grades how strongly a name denotes the label.
type labelNameRank int

const (
	notLabelName labelNameRank = iota
	// likelyLabelName is a usual name of a class column, which can also name a feature.
	likelyLabelName
	certainLabelName
)

func rankLabelName(name string) labelNameRank {
	switch {
	case isOneOf(name, "label", "labels", "class", "classes", "target", "targets", "classlabel", "ytrue", "groundtruth"):
		return certainLabelName
	case isOneOf(name, "y", "species", "variety", "cultivar", "digit", "diagnosis", "outcome", "response", "survived", "celltype"),
		hasWord(name, "label", "target", "class") && hasWord(name, "id", "name", "text", "idx", "index", "true") && len(splitWords(name)) == 2:
		return likelyLabelName
	}
	return notLabelName
}

func isLabelName(name string) bool { return rankLabelName(name) != notLabelName }

// isIDName reports whether name denotes the id or the position of a row.
func isIDName(name string) bool {
	words := splitWords(name)
	if len(words) == 0 {
		return name == "#"
	}
	return slices.Contains([]string{"id", "ids", "uuid"}, words[len(words)-1]) || words[0] == "id" || words[0] == "unnamed" && len(words) <= 3 ||
		strings.HasPrefix(name, "__index_level_") ||
		isOneOf(name, "idx", "rowid", "rownames", "rownum", "rownumber", "level0", "uid", "guid", "rid", "eid", "ptid", "objid", "sampleid", "samplecodenumber")
}

// mayBeIDName reports whether name denotes an id provided that the values are distinct.
func mayBeIDName(name string) bool {
	// The last word says what the column is: sample_count is a count.
	const maxWords = 3
	words := slices.DeleteFunc(splitWords(name), func(word string) bool { return word == "number" || word == "num" })
	return len(words) > 0 && len(words) <= maxWords && slices.Contains(idWords, words[len(words)-1])
}

// IsGroupName reports whether name denotes the person or animal that was measured.
func IsGroupName(name string) bool {
	return isOneOf(trimIDSuffix(name), "subject", "subjects", "subj", "sub", "participant", "patient", "person", "speaker", "donor", "groups") ||
		isOneOf(name, "groupid", "animalid", "mouseid", "userid")
}

// mayBeGroupName reports whether name denotes a group provided that the column has many values.
func mayBeGroupName(name string) bool {
	return isOneOf(trimIDSuffix(name), "user", "mouse", "rat", "individual", "volunteer") || isOneOf(name, "ptid", "pid", "eid")
}

// trimIDSuffix turns "PatientNumber" into "patient".
func trimIDSuffix(name string) string {
	joined := strings.Join(splitWords(name), "")
	for _, suffix := range []string{"id", "no", "nr", "num", "number", "code", "name"} {
		if stem, found := strings.CutSuffix(joined, suffix); found {
			return stem
		}
	}
	return joined
}

// isCategoryName reports whether name denotes a kind of thing, as opposed to an individual.
func isCategoryName(name string) bool {
	return hasWord(name, "category", "subcategory", "class", "subclass", "type", "subtype", "kind", "species", "genre", "cluster")
}

func isFreeTextName(name string) bool {
	return isOneOf(name, "text", "note", "notes", "comment", "comments", "remark", "remarks", "description", "sentence", "url", "path", "file", "filename")
}

// isPartitionName reports whether name denotes the part of a split that a row belongs to.
func isPartitionName(name string) bool {
	return isOneOf(name, "split", "fold", "kfold", "partition", "subset")
}

// isTimestampName reports whether name denotes when a row was recorded.
func isTimestampName(name string) bool {
	return isOneOf(name, "timestamp", "datetime", "date", "createdat", "updatedat")
}

func isTotalName(text string) bool {
	return isOneOf(text, "total", "totals", "grandtotal", "sum", "mean", "average", "summe", "gesamt")
}

// IsEmbeddingName reports whether the name of a file or an array denotes embeddings.
func IsEmbeddingName(name string) bool { return hasWord(name, embeddingWords...) }

func isVectorColumnName(name string) bool { return IsEmbeddingName(name) || hasWord(name, "features") }

func isPixelName(name string) bool { return hasWord(name, "pixel", "pixels", "pix", "px") }

// findNumberedStem returns the common part of names that differ only in their digits: "pixel"
// for pixel1 and pixel2, and "#" for plain numbers. Otherwise it returns "".
func findNumberedStem(names []string) string {
	if len(names) < 2 {
		return ""
	}
	stem := notation.StripDigits(names[0])
	if slices.ContainsFunc(names, func(name string) bool { return notation.StripDigits(name) != stem }) {
		return ""
	}
	return cmp.Or(stem, "#")
}

// TestNames lists the possible names of the test part of a file or an array, best first.
func TestNames(name string) []string {
	return slices.Concat(
		replaceWords(name, trainWords, []string{"test", "t10k", "testing", "holdout"}),
		replaceWords(name, []string{"real"}, []string{"holdout"}))
}

// HeldOutNames is TestNames followed by the names of a validation part, which is the only
// held-out part of many image collections.
func HeldOutNames(name string) []string {
	return append(TestNames(name), replaceWords(name, trainWords, []string{"val", "valid", "validation"})...)
}

// LabelNames lists the possible names of the labels of a file or an array, best first.
func LabelNames(name string) []string {
	names := replaceWords(name, sampleNames, labelNames)
	for i, name := range names {
		// The suffix of an IDX file gives its number of axes.
		names[i] = append(replaceWords(name, []string{"idx3", "idx4", "idx2"}, []string{"idx1"}), name)[0]
	}
	return names
}

// IsLabelFile reports whether the whole name of the file at path denotes labels.
func IsLabelFile(path string) bool { return isOneOf(Stem(filepath.Base(path)), labelNames...) }

// GroupNames lists the possible names of the groups of a file, best first.
func GroupNames(name string) []string { return replaceWords(name, []string{"x"}, groupNames) }
