package frame

import (
	"slices"

	"elbow/analysis/dataset"
)

// Declaration is what a file states about a column. The zero value states nothing.
type Declaration struct {
	// Type is empty for cells that were parsed from text. The cells of a typed column are taken
	// as they are: TypeText and TypeCategorical texts are literal, TypeBoolean cells are 0 or 1,
	// and the numbers of a TypeDatetime column are Unix seconds.
	Type dataset.ColumnType
	// Role is RoleLabel, RoleGroup, RoleIgnored, or RoleID for an index or row names.
	Role dataset.Role
	// IsDefaultLabel marks the column that is the label by the format's convention only.
	IsDefaultLabel bool
	// IsContinuous marks a label that is a regression target.
	IsContinuous bool
	// IsPartition marks a column that comes from a directory name such as year=2024.
	IsPartition bool
	// IsSparse marks vectors that have Indices.
	IsSparse bool
	// ElementNames names each index of sparse vectors. It is nil if the file only numbers them.
	ElementNames []string
	// ChannelCount is positive if the vectors are series.
	ChannelCount int
	// HasImages marks vectors that have an Image, and HasImagePaths says that it is a path.
	HasImages, HasImagePaths bool
}

// Column is the cells of one column. Its texts are dictionary-encoded.
type Column struct {
	// Name is "" if the file has no name for the column.
	Name     string
	Declared Declaration
	Cells    []Cell
	// Dictionary holds the distinct texts. It may have entries that no cell refers to.
	Dictionary []string
	Vectors    []Vector
	// Float32Block, if set, is the memory that the first Vectors share, in order.
	Float32Block []float32

	// cellByText has the cell of each raw and each normalized spelling.
	cellByText map[string]Cell
	// heapBytes estimates the memory of Dictionary, cellByText and Vectors.
	heapBytes int
}

// InternText returns the cell of text, which is added to Dictionary if it is new. An empty
// text gives MissingCell. Calls on one column must not be concurrent.
func (c *Column) InternText(text []byte) Cell {
	const entryBytes = 64
	if len(text) == 0 {
		return MissingCell
	}
	if cell, found := c.cellByText[string(text)]; found {
		return cell
	}
	if c.cellByText == nil {
		c.cellByText = map[string]Cell{}
	}
	normalized := NormalizeText(text)
	cell, found := TextCell(len(c.Dictionary)), false
	if normalized != string(text) {
		if known, isKnown := c.cellByText[normalized]; isKnown {
			cell, found = known, true
		}
		c.cellByText[string(text)] = cell
	}
	if !found {
		c.cellByText[normalized] = cell
		c.Dictionary = append(c.Dictionary, normalized)
	}
	c.heapBytes += entryBytes + len(text)
	return cell
}

// InternVector adds vector to Vectors and returns its cell.
func (c *Column) InternVector(vector Vector) Cell {
	if len(c.Vectors) == cap(c.Vectors) {
		c.Vectors = slices.Grow(c.Vectors, len(c.Vectors)) // append grows a long slice by only a quarter
	}
	c.Vectors = append(c.Vectors, vector)
	c.heapBytes += vector.sizeBytes()
	return vectorTag | Cell(len(c.Vectors)-1)
}

// HeapBytes estimates the memory of the texts and vectors of c.
func (c *Column) HeapBytes() int { return c.heapBytes }

// Format returns a cell of c as text. It is "" for a missing cell or a vector.
func (c *Column) Format(cell Cell) string {
	if cell.IsText() {
		return c.Dictionary[cell.Index()]
	}
	return formatNumber(cell)
}

// Vector returns the vector in row, which is empty if the cell holds none.
func (c *Column) Vector(row int) Vector {
	if cell := c.Cells[row]; cell.IsVector() {
		return c.Vectors[cell.Index()]
	}
	return Vector{}
}

// appendFrom appends a cell of other.
func (c *Column) appendFrom(other *Column, cell Cell) {
	if cell.IsText() {
		cell = c.InternText([]byte(other.Dictionary[cell.Index()]))
	} else if cell.IsVector() {
		cell = c.InternVector(other.Vectors[cell.Index()])
	}
	c.Cells = append(c.Cells, cell)
}

// Gather returns a copy of c with the given rows. A negative row gives a missing cell.
func (c *Column) Gather(rows []int32) *Column {
	gathered := &Column{Name: c.Name, Declared: c.Declared, Cells: make([]Cell, 0, len(rows))}
	for _, row := range rows {
		cell := MissingCell
		if row >= 0 {
			cell = c.Cells[row]
		}
		gathered.appendFrom(c, cell)
	}
	return gathered
}
