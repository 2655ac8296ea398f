package assemble

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// readShards reads one file, or several as if they were one.
func (l Loader) readShards(ctx context.Context, paths []string) (*dataset.Dataset, error) {
	const parseShare = 0.8
	parseCtx := work.WithProgressRange(ctx, "", 0, parseShare)
	all := &parsedFile{}
	for i, path := range paths {
		shardCtx := work.WithSubtask(parseCtx, i, len(paths))
		file, err := source.Open(shardCtx, path, l.Options.SourceOptions())
		if err != nil {
			return nil, message.InFile(path, err)
		}
		err = l.appendShard(shardCtx, all, file, path)
		// Spark writes a partition even if it is empty.
		if errors.Is(err, frame.ErrNoRows) && (all.Content != nil || i < len(paths)-1) {
			err = nil
		}
		if err == nil && all.Content != nil && all.Arrays != nil {
			defer source.Close(file) // arrays are read on demand
		} else {
			source.Close(file)
		}
		if err != nil {
			return nil, message.InFile(path, err)
		}
	}
	if all.Arrays == nil {
		ctx = work.WithProgressRange(ctx, "", parseShare, 1)
	}
	d, err := l.buildDataset(ctx, all)
	if len(paths) == 1 {
		return d, message.InFile(paths[0], err)
	}
	if err == nil {
		addDecisions(d, dataset.Decision{
			Subject: message.Count(len(paths), "file"), Outcome: "shards of one data set", Rule: "shard-names",
			Evidence: "their names differ only in numbers", IsSignificant: true,
		})
	}
	return d, err
}

// appendShard parses file and adds its rows to all.
func (l Loader) appendShard(ctx context.Context, all *parsedFile, file *source.File, path string) error {
	firstRow := 0
	if all.Content != nil {
		firstRow = all.rowCount()
	}
	if l.Options.HasRecordings() || l.mayTranspose() {
		l.Options.MaxRows = 0 // it counts samples, which are not the rows of the file
	}
	shard, err := l.parseFile(ctx, file, firstRow)
	if err != nil {
		return err
	}
	l.addPartitions(shard, path)
	all.paths = append(all.paths, path)
	all.shardEnds = append(all.shardEnds, firstRow+shard.rowCount())
	hasSameName := func(a, b *array.Array) bool { return a.Name == b.Name }
	switch {
	case all.Content == nil:
		all.Content, all.name = shard.Content, shard.name
		return nil
	case all.Table != nil && shard.Table != nil:
		all.Merge(shard.Log)
		return all.Table.Append(shard.name, shard.Table, l.Options)
	case all.Arrays == nil || !slices.EqualFunc(all.Arrays, shard.Arrays, hasSameName):
		return fmt.Errorf("its content differs from that of %s, so the two are not shards of one data set", all.name)
	}
	for i, a := range all.Arrays {
		if err := a.Append(shard.Arrays[i]); err != nil {
			return err
		}
	}
	return nil
}

// addPartitions gives a shard the columns that its directories below l.root stand for.
func (l Loader) addPartitions(shard *parsedFile, path string) {
	relative, err := filepath.Rel(l.root, path)
	if l.root == "" || err != nil || shard.Table == nil {
		return
	}
	for _, directory := range infer.ParentDirectories(relative) {
		if column, value, ok := infer.ParsePartition(directory); ok {
			shard.Table.AddPartition(notation.Sanitize([]byte(column)), value)
		}
	}
}

// attachShardGroups groups the rows of d by the subjects that its shards are named after.
func (l Loader) attachShardGroups(d *unshapedDataset, parsed *parsedFile) {
	if len(parsed.paths) < 2 || l.Options.Group != "" || d.Groups != nil || parsed.rowCount() != d.selection.TotalCount {
		return
	}
	shardIndices := make([]int32, d.selection.RowCount())
	for row := range shardIndices {
		shard, _ := slices.BinarySearch(parsed.shardEnds, d.selection.SourceRow(row)+1)
		shardIndices[row] = int32(shard)
	}
	if groups := infer.FindShardGroups(parsed.paths, shardIndices, d.Labels); groups != nil {
		attachColumn(d.Dataset, dataset.RoleGroup, groups)
		addDecisions(d.Dataset, dataset.Decision{
			Subject: groups.Name, Outcome: string(dataset.RoleGroup), Rule: "group-by-shard", Evidence: "each file is named after a subject", Flag: "--group none",
		})
	}
}
