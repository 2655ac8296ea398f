package option

import (
	"slices"
	"strconv"
)

// DefaultAuditTop is the length of each exported list of an audit when Settings.AuditTop is 0.
const DefaultAuditTop = 100

// listAuditOptions shares the options of knn that define the distance and the split.
func listAuditOptions() []Option {
	top := countAccessor(strconv.Itoa(DefaultAuditTop)+", or 10 as text", func(s *Settings) *int { return &s.AuditTop })
	options := []Option{{"top", "how many rows each list has", Audit, Analysis, top}}
	names := []string{"metric", "packed", "dims", "window", "task", "features", "test", "test-size"}
	return append(options, shareKNNOptions(Audit, func(name string) bool { return slices.Contains(names, name) })...)
}
