package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// Table is a frame.Table with the inferred type and role of each column.
type Table struct {
	*frame.Table
	Columns []*Column
	// Label and Group are nil if no column has that role.
	Label, Group *Column
	// Sequence and Time are the columns that those options name, or nil.
	Sequence, Time *Column
	// LabelChoices lists the plausible label columns when no rule selects one.
	LabelChoices []*Column
	frame.Log

	opt         config.Options
	columnByKey map[string]*Column
}

// NewTable determines the type of each column of table. It may rewrite the cells.
func NewTable(ctx context.Context, table *frame.Table, opt config.Options) (*Table, error) {
	t := &Table{Table: table, opt: opt, Columns: make([]*Column, len(table.Columns))}
	failures := make([]error, len(t.Columns))
	err := work.ParallelFor(ctx, len(t.Columns), func(ctx context.Context, _, j int) error {
		t.Columns[j] = &Column{Column: table.Columns[j], Index: j}
		failures[j] = t.inferType(ctx, t.Columns[j])
		t.Columns[j].mergeSpellings(nil, opt.Spelling)
		return nil
	})
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return nil, err
	}
	t.indexColumns()
	t.findLiteralNA()
	return t, nil
}

// indexColumns derives everything that depends on the column names.
func (t *Table) indexColumns() {
	t.columnByKey = make(map[string]*Column, len(t.Columns))
	previousStem := ""
	for j, c := range t.Columns {
		t.columnByKey[c.Name] = c
		stem := notation.StripDigits(c.Name)
		if j > 0 && stem == previousStem {
			previous := t.Columns[j-1]
			c.isNumberedSibling = stem != c.Name
			previous.isNumberedSibling = stem != previous.Name
		}
		previousStem = stem
	}
	for j, c := range t.Columns {
		c.Key = t.Key(j)
		if other := t.columnByKey[c.Key]; other != nil && other != c {
			c.Key = c.Title() // pandas writes an unnamed index before a column named 0
		}
		t.columnByKey[c.Key] = c
	}
}

// findColumn resolves the value of flag to a column: by name, else by position.
func (t *Table) findColumn(flag, name string) (*Column, error) {
	if c := t.lookupColumn(name); c != nil {
		return c, nil
	}
	if j := config.FindName(t.Names(), name); j >= 0 {
		return t.Columns[j], nil
	}
	if j, err := strconv.Atoi(name); err == nil && j >= -len(t.Columns) && j < len(t.Columns) {
		return t.Columns[(j+len(t.Columns))%len(t.Columns)], nil
	}
	return nil, fmt.Errorf("%s %s: no such column; the columns are %s", flag, name, message.List(t.Keys()))
}

func (t *Table) hasColumnNamed(names ...string) bool {
	return config.FindName(t.Names(), names...) >= 0
}

// filterColumns returns the columns that accept selects.
func (t *Table) filterColumns(accept func(*Column) bool) (columns []*Column) {
	for _, c := range t.Columns {
		if accept(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// listUnassigned returns the columns that have no role yet and that accept selects. accept may be nil.
func (t *Table) listUnassigned(accept func(*Column) bool) []*Column {
	return t.filterColumns(func(c *Column) bool { return c.Role == "" && (accept == nil || accept(c)) })
}

// Features returns the columns with dataset.RoleFeature.
func (t *Table) Features() []*Column {
	return t.filterColumns(func(c *Column) bool { return c.Role == dataset.RoleFeature })
}

// LabelChoiceKeys returns the Key of each of LabelChoices.
func (t *Table) LabelChoiceKeys() (keys []string) {
	for _, c := range t.LabelChoices {
		keys = append(keys, c.Key)
	}
	return keys
}

// RowNameColumns returns the columns that identify the rows.
func (t *Table) RowNameColumns() []*Column {
	return t.filterColumns(func(c *Column) bool {
		return c.Role == dataset.RoleID || c.decision.Rule == textRule && !isFreeTextName(c.Name)
	})
}

func isVector(c *Column) bool { return c.Type == dataset.TypeVector }

// validate checks the cells of the columns that are in use, and reports on them.
func (t *Table) validate() error {
	var exclusions, encoded []string
	var withInvalidCells []*Column
	for _, c := range t.Columns {
		if c.Role == dataset.RoleID || c.Role == dataset.RoleIgnored {
			if reason := c.summarizeExclusion(); reason != "" {
				exclusions = append(exclusions, c.Title()+" ("+reason+")")
			}
			continue
		}
		if c.Role == "" {
			continue
		}
		if c.Role == dataset.RoleFeature && c.Type == dataset.TypeCategorical {
			encoded = append(encoded, c.Title())
		}
		if c.firstInvalidRow >= 0 && (c.Role == dataset.RoleFeature || c.HasFractions) {
			withInvalidCells = append(withInvalidCells, c)
		}
		if err := cmp.Or(t.reportSpellings(c), t.validateNumbers(c)); err != nil {
			return err
		}
	}
	t.warnInvalidCells(withInvalidCells)
	if encoded != nil {
		t.Warnf("one-hot encoded: %s", message.List(encoded))
	}
	if exclusions != nil {
		t.Warnf("not features: %s", message.List(exclusions))
	}
	if slices.ContainsFunc(t.Columns, hasInvalidUTF8) {
		t.Warnf(`some text is not UTF-8 and is shown as \xNN; specify its encoding, such as --encoding windows-1252`)
	}
	return nil
}

// summarizeExclusion returns why c is not a feature, or "" if that needs no mention: the user
// or the file asked for it, or the decision is significant and is reported by itself.
func (c *Column) summarizeExclusion() string {
	switch {
	case c.decision.Rule == "" || c.decision.Rule == flagRule || c.decision.Rule == declaredRule || c.decision.IsSignificant || c.IsPadding():
		return ""
	case c.Role == dataset.RoleID:
		return "an id"
	}
	return c.decision.Evidence
}

// IsPadding reports whether c has neither a name nor a value, as after a trailing delimiter.
func (c *Column) IsPadding() bool { return c.Type == dataset.TypeEmpty && c.Name == "" }

// validateNumbers rejects infinite values, and malformed ones such as "<0.05", for which the
// column mean would be a wrong substitute.
func (t *Table) validateNumbers(c *Column) error {
	isStrict := c.Role == dataset.RoleFeature && c.isNumericOrBoolean() && t.opt.Missing != config.MissingDrop
	if isStrict && (math.IsInf(c.Min, 0) || math.IsInf(c.Max, 0)) {
		row := 0
		for !math.IsInf(c.Number(row), 0) {
			row++
		}
		return InfiniteValueError(t.Locate(row), c.Title())
	}
	if row := c.firstMalformedRow; isStrict && row >= 0 {
		return fmt.Errorf("%s: %s, in %s, is not a number; correct it, or exclude such rows with --missing drop or the column with --ignore",
			t.Locate(row), message.Quote(c.Format(c.Cells[row])), c.Title())
	}
	return nil
}

// warnInvalidCells reports, in one diagnostic, the texts that columns read as missing numbers.
func (t *Table) warnInvalidCells(columns []*Column) {
	if len(columns) == 0 {
		return
	}
	titles, cellCount := make([]string, len(columns)), 0
	for i, c := range columns {
		titles[i] = c.Title()
		cellCount += c.invalidCount
	}
	row := columns[0].firstInvalidRow
	t.Warnf("%s of text in numeric columns read as missing (%s): the first is %s on %s",
		message.Count(cellCount, "cell"), message.List(titles), message.Quote(columns[0].Text(row)), t.Locate(row))
}

// InfiniteValueError reports an infinite value at the given location.
func InfiniteValueError(location, column string) error {
	return fmt.Errorf("%s: the value of %s is infinite (inf); --missing drop excludes such rows", location, column)
}

var escapedBytePattern = notation.LazyRegexp(`\\x[89A-F][0-9A-F]`)

func hasInvalidUTF8(c *Column) bool {
	hasEscape := func(text string) bool { return strings.Contains(text, `\x`) && escapedBytePattern().MatchString(text) }
	isShown := c.Role == dataset.RoleLabel || c.Role == dataset.RoleFeature
	return hasEscape(c.Name) || isShown && slices.ContainsFunc(c.Dictionary, hasEscape)
}
