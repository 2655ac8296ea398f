package assemble

import (
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
)

// covariates is a table with a row for each graph.
type covariates struct {
	frame.Table
	frame.Log
}

// joinCovariates gives the graphs of d their labels and groups, from the file that Options.Labels
// names or else from tables, and from their paths.
func (l Loader) joinCovariates(ctx context.Context, d *dataset.Dataset, tables []populationFile) error {
	if len(d.Graphs) == 0 {
		return nil
	}
	if path := l.Options.Labels; path != "" {
		file := l.withOptions(config.Options{Kind: dataset.Table}).openPopulationFile(ctx, path)
		if file.err != nil {
			return message.InFile(path, file.err)
		} else if file.table == nil || len(file.table.Columns) == 1 {
			return l.attachLabelsInOrder(ctx, d, path)
		}
		file.name = DisplayName(path)
		tables = []populationFile{file}
	}
	names := make([]string, len(d.Graphs))
	for i, g := range d.Graphs {
		names[i] = g.Name
	}
	c := &covariates{TotalCount: len(names), PositionUnit: "sample", DecimalSeparator: '.'}
	c.joinTables(names, tables)
	if l.Options.Labels != "" && len(c.Columns) == 0 {
		return message.InFile(l.Options.Labels, fmt.Errorf("no column matches the names of the graphs, such as %s, or a part of them", names[0]))
	}
	for _, column := range infer.ExtractPathColumns(names) {
		c.addColumn(column)
	}
	addLog(d, c.Log)
	return l.describeCovariates(ctx, d, &c.Table)
}

// joinTables adds the columns of each table that matches names. A table with a column of file
// names is the most reliable, so its columns take precedence.
func (c *covariates) joinTables(names []string, tables []populationFile) {
	if len(tables) == 0 {
		return
	}
	index := infer.NewPathIndex(names)
	for _, hasFileNames := range []bool{true, false} {
		for _, file := range tables {
			if infer.HasFileNameColumn(file.table) != hasFileNames {
				continue
			}
			match, decision := index.MatchTable(file.name, file.table)
			c.Decide(decision)
			if match != nil {
				c.joinTable(file, match)
			}
		}
	}
}

// joinTable adds the columns of file, except those that differ between the rows of one graph.
func (c *covariates) joinTable(file populationFile, match *infer.PathMatch) {
	if missingCount := c.TotalCount - match.MatchedCount; missingCount > 0 {
		c.Warnf("%s has no row for %d of the %d samples", file.name, missingCount, c.TotalCount)
	}
	firstRows := slices.Repeat([]int32{-1}, len(match.Rows))
	for i, rows := range match.Rows {
		if rows != nil {
			firstRows[i] = rows[0]
		}
	}
	var ambiguous []string
	for j, column := range file.table.Columns {
		hasConflict := func(rows []int32) bool {
			return slices.ContainsFunc(rows, func(row int32) bool { return column.Cells[row] != column.Cells[rows[0]] })
		}
		if slices.ContainsFunc(match.Rows, hasConflict) {
			ambiguous = append(ambiguous, file.table.Key(j))
			continue
		}
		joined := column.Gather(firstRows)
		joined.Name = file.table.Key(j)
		if j == match.Column {
			joined.Declared.Role = dataset.RoleID
		}
		c.addColumn(joined)
	}
	if ambiguous != nil && len(c.Columns) <= len(file.table.Columns) {
		c.Warnf("%s: omitted %s, where the rows of one %s differ", file.name, message.List(ambiguous), file.table.Key(match.Column))
	}
}

// addColumn adds column, unless an earlier one has its name.
func (c *covariates) addColumn(column *frame.Column) {
	if config.FindName(c.Names(), column.Name) < 0 {
		c.Columns = append(c.Columns, column)
	}
}

// alignLabelOption returns the options with the label of the reference, if there is a reference.
// The label is config.None if table lacks that column.
func (l Loader) alignLabelOption(table *frame.Table) config.Options {
	opt := l.Options
	if l.reference != nil {
		if l.reference.Labels != nil {
			opt.Label = l.reference.Labels.Name
		}
		if config.FindName(table.Names(), opt.Label) < 0 {
			opt.Label = config.None
		}
	}
	return opt
}

// describeCovariates infers the label and the group among the columns of covariates.
func (l Loader) describeCovariates(ctx context.Context, d *dataset.Dataset, covariates *frame.Table) error {
	opt := l.alignLabelOption(covariates)
	if len(covariates.Columns) == 0 {
		if name := opt.RequestedColumn(); name != "" {
			return fmt.Errorf("there is no column %s, since no table of covariates matches the names of the graphs; specify one with --labels", name)
		}
		return nil
	}
	table, err := infer.NewTable(ctx, covariates, opt)
	if err != nil {
		return err
	}
	if err := table.InferCovariateRoles(ctx); err != nil {
		return err
	}
	return describeTable(ctx, d, table)
}

// attachLabelsInOrder gives the graphs of d the labels in a file that has one for each, in order.
func (l Loader) attachLabelsInOrder(ctx context.Context, d *dataset.Dataset, path string) error {
	labels, err := l.readLabelFiles(ctx, []string{path}, d.Len())
	if err != nil {
		return err
	}
	return labels.attach(&unshapedDataset{Dataset: d, selection: frame.Selection{TotalCount: d.Len()}})
}
