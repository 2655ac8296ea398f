package infer

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// SyntheticDirectory holds synthetic versions of the data beside it, and is not part of that data.
const SyntheticDirectory = "synthetic"

// Extension returns the extension of path in lower case, ignoring compression suffixes. The
// ".idx3-ubyte" in one spelling of MNIST counts as part of the stem.
func Extension(path string) string {
	extension := strings.ToLower(filepath.Ext(source.TrimCompressionSuffix(path)))
	if strings.HasSuffix(extension, "-ubyte") {
		return ""
	}
	return extension
}

// Stem returns path without its extension and compression suffixes.
func Stem(path string) string {
	path = source.TrimCompressionSuffix(path)
	return path[:len(path)-len(Extension(path))]
}

// hivePartPattern matches the names of the files that Hive and Hadoop write without an extension.
var hivePartPattern = notation.LazyRegexp(`^(?:\d{6}_\d+|part-(?:[mr]-)?\d+)`)

// MayBeDataFile reports whether the name of a file allows it to hold data.
func MayBeDataFile(path string, hasSupportedExtension bool) bool {
	name := filepath.Base(path)
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, ".d.ts") {
		return false
	}
	if Extension(name) == "" {
		return IsIDXName(name) || IsUCRName(name) || strings.HasSuffix(name, ".zip") || hivePartPattern().MatchString(name)
	}
	return hasSupportedExtension && (!IsAuxiliaryName(name) || !slices.Contains([]string{".txt", ".json", ".xml", ".ts", ".bin", ".dat"}, Extension(name)))
}

// IsAuxiliaryName reports whether a file is named like the documentation or the settings that
// accompany data. Such a table is data only if no other file is.
func IsAuxiliaryName(name string) bool {
	return isOneOf(Stem(name),
		"readme", "license", "licence", "copying", "notice", "changelog", "changes", "authors", "sources", "requirements", "requirementsdev", "constraints",
		"cmakelists", "cmakecache", "robots", "package", "packagelock", "composer", "tsconfig", "jsconfig", "config", "manifest", "settings", "pom", "log",
		"datasetdict", "datasetinfo", "datasetinfos", "datasetdescription", "tokenizer", "tokenizerconfig", "samplesubmission")
}

// The files that mark a Hugging Face directory of splits, and the directory of one split.
const (
	HuggingFaceSplitsName = "dataset_dict.json"
	HuggingFaceInfoName   = "dataset_info.json"
)

// IsHuggingFaceStateName reports whether a file beside HuggingFaceInfoName holds the state of the
// library or a cached result, and so no part of the data.
func IsHuggingFaceStateName(name string) bool {
	return name == "state.json" || strings.HasPrefix(name, "cache-") && Extension(name) == ".arrow"
}

// IsTrainName reports whether a directory is named as a training part.
func IsTrainName(name string) bool { return hasWord(name, trainWords...) }

// IsExcludedDirectory reports whether a directory is hidden, holds a project's dependencies, or
// holds the work files of Spark, whose names start with an underscore.
func IsExcludedDirectory(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		slices.Contains([]string{"node_modules", "vendor", "venv", "site-packages", "bower_components", "lost+found"}, name)
}

// IsIDXName reports whether a file is named like those of MNIST.
func IsIDXName(name string) bool {
	return Extension(name) == "" && hasWord(name, "ubyte", "idx1", "idx2", "idx3", "idx4")
}

// IsUCRName reports whether a file is named like the series of the UCR and UEA archives.
func IsUCRName(name string) bool {
	return strings.HasSuffix(Stem(name), "_TRAIN") || strings.HasSuffix(Stem(name), "_TEST")
}

// IsEMNISTName reports whether a file is from EMNIST, whose images are stored transposed.
func IsEMNISTName(name string) bool { return hasWord(name, "emnist") }

// IsRealName reports whether a file is named as the real data among synthetic candidates.
func IsRealName(name string) bool { return hasWord(name, "real") }

var (
	uuidPattern         = notation.LazyRegexp(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	versionPattern      = notation.LazyRegexp(`(?:^|[^a-z])(v\d+|(?:fold|split)[-_ ]?\d+)(?:$|[^a-z\d])`)
	numberedWordPattern = notation.LazyRegexp(`([A-Za-z]+)[-_ ]?(\d+)`)
)

// ShardKey removes the numbers, hashes and partitions from path. The shards of one data set,
// and the files of one population, have equal keys.
func ShardKey(path string) string {
	const minHashLength = 8
	name := strings.ToLower(Stem(removePartitions(path)))
	if strings.Count(name, "-") >= 4 {
		name = uuidPattern().ReplaceAllString(name, "")
	}
	var words []string
	for _, word := range strings.FieldsFunc(name, isSeparator) {
		if len(word) >= minHashLength && strings.Trim(word, "0123456789abcdef") == "" {
			continue
		}
		// The digits of "idx3" and "t10k" are not shard numbers.
		if !strings.HasPrefix(word, "idx") && word != "t10k" {
			word = notation.StripDigits(word)
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// datasetKey is ShardKey, except that versions (data_v1) and folds (train_fold0) get different
// keys, because their rows overlap.
func datasetKey(path string) string {
	key := ShardKey(path)
	isVersion := hasWord(key, "v") && findSubject(path) == "" // next to a subject, v is a visit
	if isVersion || hasWord(key, "fold", "split") && hasWord(key, splitNames...) {
		if match := versionPattern().FindStringSubmatch(strings.ToLower(path)); match != nil {
			key += " " + match[1]
		}
	}
	return key
}

// findSubject returns the last part of path that names a subject, such as "subject_07", or "".
func findSubject(path string) string {
	for _, match := range slices.Backward(numberedWordPattern().FindAllStringSubmatch(path, -1)) {
		if IsGroupName(match[1]) || mayBeGroupName(match[1]) {
			return match[0]
		}
	}
	return ""
}

// ParsePartition parses a directory name such as "year=2024", in which Spark, Hive and pyarrow
// store a column that the files below it omit.
func ParsePartition(directory string) (column, value string, ok bool) {
	column, value, ok = strings.Cut(directory, "=")
	if unescaped, err := url.PathUnescape(value); err == nil {
		value = unescaped
	}
	if value == "__HIVE_DEFAULT_PARTITION__" {
		value = ""
	}
	return column, value, ok && column != ""
}

// ParentDirectories returns the names of the directories in path.
func ParentDirectories(path string) []string {
	return strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
}

// removePartitions removes the partition directories of path, except those that name a split.
func removePartitions(path string) string {
	if !strings.Contains(path, "=") {
		return path
	}
	directories := slices.DeleteFunc(ParentDirectories(path), func(directory string) bool {
		column, value, ok := ParsePartition(directory)
		namesSplit := hasWord(column, "split", "set", "subset", "dataset", "partition", "part", "fold", "phase", "stage", "mode")
		return ok && (!namesSplit || !isOneOf(value, splitNames...))
	})
	return filepath.Join(append(directories, filepath.Base(path))...)
}
