package frame

// Layout is the position of a table among the first records of a text file or a worksheet.
type Layout struct {
	// Width is the most frequent number of cells in a record.
	Width int
	// IsNumeric marks the columns that hold mostly numbers.
	IsNumeric []bool
	// HeaderIndex is the record with the column names, or -1. DataStart is the first data record.
	HeaderIndex, DataStart int
	// Names has the name of each column. It may be longer than Width.
	Names []string
	// LiteralColumns lists the columns in which a number with a trailing zero is kept as text.
	LiteralColumns []int
	Log
}

// FindMode returns the most frequent of value(0) to value(count-1), and its frequency. In a
// tie it returns the value that reaches that frequency last.
func FindMode(count int, value func(i int) int) (mode, frequency int) {
	frequencies := map[int]int{}
	for i := range count {
		current := value(i)
		frequencies[current]++
		if frequencies[current] >= frequency {
			mode, frequency = current, frequencies[current]
		}
	}
	return mode, frequency
}
