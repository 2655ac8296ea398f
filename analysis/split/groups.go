package split

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// grouping assigns the rows that must stay on one side of a split to a common group. Its sources
// are the group column, the blocks of overlapping windows, and copied rows.
type grouping struct {
	// ids has a group ID or Purged for each row of the training part, followed by the rows of
	// the test part, which are never purged.
	ids         []int32
	diagnostics diagnostic.List
}

// selectGroupColumn sets GroupName, unless the group column is the label.
func (s *splitter) selectGroupColumn() {
	groups := s.set.Groups
	switch {
	case groups == nil:
	case groups.Name == s.set.Labels.Name || hasSamePartition(groups, s.set.Labels, s.Train):
		s.Diagnostics.Addf("%s is the label, so it is not the group", groups.Name)
	default:
		s.GroupName = groups.Name
		s.hasGroupColumn = true
	}
}

// computeGrouping groups the rows of parts: the training part, and optionally a test part.
func (s *splitter) computeGrouping(ctx context.Context, parts ...*dataset.Dataset) (*grouping, error) {
	g := &grouping{ids: s.assignGroupIDs(parts)}
	trainIDs := g.ids[:s.set.Len()]
	if layout := s.set.Windows; layout != nil {
		purgeOverlaps(layout, listRecordings(layout), trainIDs)
		if purgedCount := countPurged(trainIDs); purgedCount > 0 {
			g.diagnostics.Addf("overlapping windows stay together in contiguous blocks, and the %d that overlap two blocks are excluded", purgedCount)
		}
	}
	if s.options.AllowCopies {
		return g, nil
	}
	copyIDs, err := findCopies(ctx, parts)
	if copyIDs != nil {
		g.mergeCopies(copyIDs, len(trainIDs))
	}
	return g, err
}

// assignGroupIDs numbers the groups of the rows of parts from 0, matching group names across
// parts. A window without a group gets the ID of its block, and any other row a unique ID.
func (s *splitter) assignGroupIDs(parts []*dataset.Dataset) []int32 {
	columns := make([]*dataset.Labels, len(parts))
	var nextID int32
	if s.hasGroupColumn {
		for i, part := range parts {
			columns[i] = part.Groups
		}
		if len(parts) > 1 {
			columns = dataset.UnifyClasses(columns...)
		}
		nextID = int32(len(columns[0].Classes))
	}
	var ids []int32
	for i, part := range parts {
		ids = slices.Grow(ids, part.Len())
		firstID := nextID
		var blockIDs []int32
		if part.Windows != nil {
			blockIDs = divideRecordings(part.Windows, listRecordings(part.Windows))
		}
		for row := range part.Len() {
			id := nextID
			switch {
			case columns[i] != nil && columns[i].ClassIndices[row] != dataset.Unlabeled:
				id = columns[i].ClassIndices[row]
			case blockIDs != nil:
				id = firstID + blockIDs[row]
			}
			ids = append(ids, id)
			nextID = max(nextID, id+1)
		}
	}
	return ids
}

// mergeCopies merges the groups of rows that have equal copyIDs. If that would put most rows
// in one group, it purges the copies in other groups instead, among the first trainCount rows.
func (g *grouping) mergeCopies(copyIDs []int32, trainCount int) {
	// owners has the group of the last row with each copy ID, which is a test row if there is one.
	owners := make([]int32, slices.Max(copyIDs)+1)
	for row, id := range g.ids {
		if id != Purged {
			owners[copyIDs[row]] = id
		}
	}
	sets := newDisjointSets(int(slices.Max(g.ids)) + 1)
	var copiedRows []int
	for row, id := range g.ids {
		if owner := owners[copyIDs[row]]; id != Purged && id != owner {
			sets.merge(id, owner)
			copiedRows = append(copiedRows, row)
		}
	}
	if len(copiedRows) == 0 {
		return
	}
	merged := slices.Clone(g.ids)
	sizes := make([]int, len(sets))
	for row, id := range g.ids {
		if id != Purged {
			merged[row] = sets.findRoot(id)
			sizes[merged[row]]++
		}
	}
	if 2*slices.Max(sizes) <= len(g.ids) {
		g.ids = merged
		g.diagnostics.Add(diagnostic.New("%d rows repeat another row, more than chance explains, so copies stay on one side of the split", len(copiedRows)).
			WithFix(diagnostic.Group, "none", "separates them"))
		return
	}
	purgedCount, _ := slices.BinarySearch(copiedRows, trainCount)
	for _, row := range copiedRows[:purgedCount] {
		g.ids[row] = Purged
	}
	g.diagnostics.Add(diagnostic.New("%d rows repeat another row, more than chance explains, and are excluded because their copies connect most rows", purgedCount).
		WithFix(diagnostic.Group, "none", "keeps them"))
}

// removePurged returns the rows that are not purged.
func (g *grouping) removePurged(rows []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return g.ids[row] == Purged })
}

func countPurged(ids []int32) int {
	count := 0
	for _, id := range ids {
		if id == Purged {
			count++
		}
	}
	return count
}

// disjointSets is a union-find structure. Each element holds its parent.
type disjointSets []int32

func newDisjointSets(size int) disjointSets { return dataset.IndexRange(0, size) }

func (d disjointSets) findRoot(element int32) int32 {
	for d[element] != element {
		d[element] = d[d[element]]
		element = d[element]
	}
	return element
}

func (d disjointSets) merge(a, b int32) { d[d.findRoot(a)] = d.findRoot(b) }

// hasSamePartition reports whether the classes of a and b correspond one to one on rows.
func hasSamePartition(a, b *dataset.Labels, rows []int32) bool {
	aToB, bToA := map[int32]int32{}, map[int32]int32{}
	for _, row := range rows {
		classA, classB := a.ClassIndices[row], b.ClassIndices[row]
		if mapped, found := aToB[classA]; found && mapped != classB {
			return false
		}
		if mapped, found := bToA[classB]; found && mapped != classA {
			return false
		}
		aToB[classA], bToA[classB] = classB, classA
	}
	return true
}

// AssignGroups returns the group that New gives each row of the concatenation of parts, or Purged,
// and the name of the group column if that is in use. All parts must have labels.
func AssignGroups(ctx context.Context, parts []*dataset.Dataset, options Options) (groupIDs []int32, groupName string, err error) {
	s := &splitter{Train: listLabeledRows(parts[0]), set: parts[0], options: options}
	s.selectGroupColumn()
	groups, err := s.computeGrouping(ctx, parts...)
	return groups.ids, s.GroupName, err
}
