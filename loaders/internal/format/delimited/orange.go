package delimited

import (
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
)

// The words of the second and the third header row in Orange's .tab format.
var (
	orangeTypes = map[string]dataset.ColumnType{
		"": "", "c": "", "continuous": "", "s": "", "string": "", "text": "", "t": "", "time": "",
		"d": dataset.TypeCategorical, "discrete": dataset.TypeCategorical,
	}
	orangeRoles = map[string]dataset.Role{
		"class": dataset.RoleLabel, "c": dataset.RoleLabel, "meta": dataset.RoleIgnored, "m": dataset.RoleIgnored,
		"ignore": dataset.RoleIgnored, "i": dataset.RoleIgnored, "weight": dataset.RoleIgnored, "w": dataset.RoleIgnored,
	}
)

// readOrangeHeader recognizes a header of three rows: names, types or lists of categories, and
// roles. A blank third row is not among the records.
func (p *Preview) readOrangeHeader() {
	if p.dialect.Delimiter != '\t' || len(p.records) < 3 || p.request.Options.Header == config.HeaderNo {
		return
	}
	names, types, roles := &p.records[0], &p.records[1], &p.records[2]
	declarations := make([]frame.Declaration, len(names.Cells))
	hasRoleRow, hasLongWord := roles.Position == types.Position+1, false
	for j := range declarations {
		word := types.Format(j)
		columnType, isKnown := orangeTypes[word]
		if !isKnown && !strings.Contains(word, " ") {
			return
		} else if !isKnown {
			columnType = dataset.TypeCategorical
		}
		declarations[j].Type = columnType
		hasLongWord = hasLongWord || isKnown && len(word) > 1
		for flag := range strings.FieldsSeq(roles.Format(j)) {
			role, isRole := orangeRoles[flag]
			if hasRoleRow && !isRole && !strings.Contains(flag, "=") {
				return
			} else if hasRoleRow && isRole {
				declarations[j].Role = role
			}
		}
	}
	// Without a row of roles, single letters and texts with spaces could be data.
	if !hasRoleRow && !hasLongWord && p.request.File.Ext() != ".tab" {
		return
	}
	p.declarations = declarations
	p.Layout = frame.Layout{Width: len(declarations), IsNumeric: make([]bool, len(declarations)), DataStart: 2, Names: make([]string, len(declarations))}
	if hasRoleRow {
		p.Layout.DataStart = 3
	}
	for j := range declarations {
		p.Layout.Names[j] = names.Format(j)
	}
}

// applyDeclarations declares the columns of table. The texts of a declared column are literal,
// so Orange's "?" becomes a missing cell first.
func applyDeclarations(table *frame.Table, declarations []frame.Declaration) {
	for j, declaration := range declarations {
		column := table.Columns[j]
		column.Declared = declaration
		for row, cell := range column.Cells {
			if cell.IsText() && column.Format(cell) == "?" {
				column.Cells[row] = frame.MissingCell
			}
		}
	}
}
