package dataset

import "slices"

// ColumnType is the type of the values in a source column.
type ColumnType string

// The column types.
const (
	TypeEmpty       ColumnType = "empty"
	TypeNumeric     ColumnType = "numeric"
	TypeBoolean     ColumnType = "boolean"
	TypeCategorical ColumnType = "categorical"
	TypeText        ColumnType = "text"
	TypeDatetime    ColumnType = "datetime"
	// TypeVector is a list of numbers in each row: an embedding, an image, a series or the
	// rows of an array without column names.
	TypeVector ColumnType = "vector"
)

// Role is the use of a source column in the analyses.
type Role string

// The roles. RoleID and RoleIgnored columns are in no analysis, but keep their values.
const (
	RoleFeature Role = "feature"
	RoleLabel   Role = "label"
	RoleGroup   Role = "group"
	RoleID      Role = "id"
	RoleIgnored Role = "ignored"
)

// Schema lists the source columns of a Dataset in file order. Views share it, and it is
// never modified after loading.
type Schema struct {
	Columns []Column
}

// Column describes one source column.
type Column struct {
	// Name is the name in the file, or the position from 0 if the file has no header.
	Name string
	Type ColumnType
	Role Role
	// FirstFeature and FeatureCount give the range of columns of X that encode a RoleFeature
	// column. FeatureCount is 0 for the other roles.
	FirstFeature, FeatureCount int
	// Categories has the category of each one-hot feature of a TypeCategorical column.
	Categories []string
	// Sentinels lists the numbers in the file, such as -999, that are read as missing.
	Sentinels []float64
	// Stored holds the cells that X cannot reproduce. It is empty for numeric, boolean and
	// vector features. Read it through Dataset.ColumnValues, which applies the row selection.
	Stored Values
}

// Find returns the index of the column with that name, or -1. s may be nil.
func (s *Schema) Find(name string) int {
	if s != nil {
		for i := range s.Columns {
			if s.Columns[i].Name == name {
				return i
			}
		}
	}
	return -1
}

// Names returns the names of the columns that have one of the roles, or of all columns if no
// role is given. s may be nil.
func (s *Schema) Names(roles ...Role) []string {
	if s == nil {
		return nil
	}
	var names []string
	for _, column := range s.Columns {
		if len(roles) == 0 || slices.Contains(roles, column.Role) {
			names = append(names, column.Name)
		}
	}
	return names
}

// SizeBytes estimates the memory of the stored cells. s may be nil.
func (s *Schema) SizeBytes() int {
	if s == nil {
		return 0
	}
	size := 0
	for i := range s.Columns {
		size += s.Columns[i].Stored.sizeBytes()
	}
	return size
}
