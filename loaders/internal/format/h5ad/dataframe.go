package h5ad

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format/hdf5"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
)

// column locates one column of a data frame.
type column struct {
	name   string
	values *array.Array
	// categories, if set, is what values index. A negative index is a missing cell.
	categories *column
	// mask, if set, is true for each missing cell.
	mask *array.Array
}

// dataFrame is obs or var. Its first column is the index.
type dataFrame []*column

func isDataFrame(element *hdf5.Object) bool {
	return element.HasAttribute("_index") || element.Dataset().FieldArrays() != nil
}

// parseDataFrame omits the columns that are not one-dimensional arrays. It returns nil without an index.
func parseDataFrame(root, element *hdf5.Object) (columns dataFrame) {
	// anndata 0.6 stores records, and their categories in uns.
	for _, field := range element.Dataset().FieldArrays() {
		if len(field.Shape) == 1 {
			columns = append(columns, &column{name: field.Name, values: field, categories: parseValues(root.Get("uns/" + field.Name + "_categories"))})
		}
	}
	if !element.IsGroup() {
		return columns
	}
	indexName := element.Text("_index")
	names := slices.DeleteFunc(element.Texts("column-order"), func(name string) bool { return name == indexName })
	for i, name := range append([]string{indexName}, names...) {
		member := element.Get(name)
		c := parseValues(member)
		if codes := parseValues(member.Get("codes")); codes != nil {
			c = codes
			c.categories = parseValues(member.Get("categories"))
		} else if c != nil && member.HasAttribute("categories") { // anndata 0.7
			c.categories = parseValues(element.Get("__categories/" + name))
		}
		if c != nil {
			c.name = name
			columns = append(columns, c)
		} else if i == 0 {
			return nil
		}
	}
	return columns
}

// parseValues returns a plain or a nullable one-dimensional array, or nil.
func parseValues(element *hdf5.Object) *column {
	c := &column{values: cmp.Or(element.Array(), element.Get("values").Array()), mask: element.Get("mask").Array()}
	if c.values == nil || len(c.values.Shape) != 1 || c.values.IsRecord() {
		return nil
	}
	return c
}

// getIndexTexts returns the index as an array of texts, or nil.
func (f dataFrame) getIndexTexts() *array.Array {
	if len(f) == 0 {
		return nil
	}
	return array.NewTexts(f[0].values.RowCount(), f[0].readTexts)
}

func (f dataFrame) readTable(ctx context.Context, selection frame.Selection) (*frame.Table, error) {
	table, err := frame.NewTable(nil, selection)
	if err != nil {
		return nil, err
	}
	for i, c := range f {
		cells, err := c.read(ctx, selection)
		if err != nil {
			return nil, fmt.Errorf("column %s of obs: %w", message.Quote(c.name), err)
		}
		if i == 0 {
			cells.Declared.Role = dataset.RoleID
		}
		table.Columns = append(table.Columns, cells)
	}
	table.DeduplicateNames()
	return table, nil
}

func (c *column) readTexts(ctx context.Context) ([]string, error) {
	if c.values.RowCount() == 0 {
		return nil, nil
	}
	cells, err := c.read(ctx, frame.Selection{TotalCount: c.values.RowCount()})
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(cells.Cells))
	for row, cell := range cells.Cells {
		texts[row] = cells.Format(cell)
	}
	return texts, nil
}

func (c *column) read(ctx context.Context, selection frame.Selection) (*frame.Column, error) {
	cells, err := c.values.ReadColumn(ctx, c.name, selection)
	if err == nil && c.mask != nil {
		var mask *frame.Column
		mask, err = c.mask.ReadColumn(ctx, "", selection)
		for row := 0; err == nil && row < len(cells.Cells); row++ {
			if mask.Cells[row].Number() != 0 {
				cells.Cells[row] = frame.MissingCell
			}
		}
	}
	if err != nil || c.categories == nil || !c.values.IsNumeric() {
		return cells, err
	}
	return cells, c.resolveCodes(ctx, cells)
}

// resolveCodes replaces each code in cells with its category.
func (c *column) resolveCodes(ctx context.Context, cells *frame.Column) error {
	categories, err := c.categories.readTexts(ctx)
	if err != nil {
		return err
	}
	cells.Declared.Type = dataset.TypeCategorical
	for row, cell := range cells.Cells {
		code := cell.Number()
		if code >= float64(len(categories)) {
			return fmt.Errorf("found the code %g for %d categories", code, len(categories))
		}
		cells.Cells[row] = frame.MissingCell
		if code >= 0 {
			cells.Cells[row] = cells.InternText([]byte(categories[int(code)]))
		}
	}
	return nil
}
