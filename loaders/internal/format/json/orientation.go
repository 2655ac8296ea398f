package json

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// keyColumn names the column of the keys that an object gives its rows.
const keyColumn = "id"

// rowSource is the rows of a document, in any orientation.
type rowSource struct {
	count int
	// parse appends the cells of row i to record.
	parse func(i int, record *frame.Record) error
	// names is nil if parse sets Record.Keys.
	names []string
	// hasKeyColumn says that the first cell is the key of the row.
	hasKeyColumn bool
	// usesArray and usesLayout say that those options selected the rows.
	usesArray, usesLayout bool
	frame.Log
}

// findRows locates the table in root. Options.Array may name the member that holds the rows.
func findRows(root value, request *format.Request) (rowSource, error) {
	if root.isList() {
		if first := root.getPath("0"); first != "" && !first.isList() && !first.isObject() {
			return rowSource{}, errNoTable
		}
		return fromRecords(root.listItems()), nil
	}
	keys, values := root.listMembers()
	if len(keys) == 0 {
		return rowSource{}, errNoTable
	}
	getMember := func(key string) value {
		if index := slices.Index(keys, key); index >= 0 {
			return values[index]
		}
		return ""
	}
	requested, columns, data := request.Options.Array, getMember("columns"), getMember("data")
	switch {
	case requested != "" && getMember(requested).isList() && getMember(requested).getPath("0").isObject():
		rows := fromRecords(getMember(requested).listItems())
		rows.usesArray = true
		return rows, nil
	case requested == "" && getMember("nodes") != "" && cmp.Or(getMember("links"), getMember("edges")).getPath("0.source") != "":
		return rowSource{}, errors.New("this JSON holds a graph, which is not supported; save it as GraphML, or select a list as a table with --array")
	case columns.isList() && data.isList() && data.getPath("0").isList():
		return fromSplit(columns.listItems(), data.listItems()), nil
	}
	if rows, found := fromLists(keys, values); found {
		return rows, nil
	}
	if slices.ContainsFunc(values, func(v value) bool { return !v.isObject() }) {
		return findRows(data, request)
	}
	if len(values) == 1 {
		return findRows(values[0], request)
	}
	rows, err := fromNestedObjects(keys, values, request)
	rows.usesLayout = true
	return rows, err
}

// fromRecords reads [row, row, ...]. An error in the first rows is reported when they are parsed.
func fromRecords(rows []value) rowSource {
	schema, err := newRowSchema(rows)
	if err != nil {
		return rowSource{count: 1, parse: func(int, *frame.Record) error { return err }}
	}
	if schema.hasHeader {
		rows = rows[1:]
	}
	return rowSource{count: len(rows), names: schema.names, parse: func(i int, record *frame.Record) error { return schema.parseRow(rows[i], record) }}
}

// fromColumns reads columns of up to rowCount values, where "" is an absent one.
func fromColumns(keys []string, columns [][]value, rowCount int) rowSource {
	return rowSource{count: rowCount, parse: func(i int, record *frame.Record) error {
		for j, column := range columns {
			if i < len(column) && column[i] != "" {
				addField(record, keys[j], column[i])
			}
		}
		return nil
	}}
}

// fromSplit reads {"columns": names, "data": rows}.
func fromSplit(names, rows []value) rowSource {
	keys := make([]string, len(names))
	for j, name := range names {
		keys[j] = name.unquote()
	}
	return rowSource{count: len(rows), parse: func(i int, record *frame.Record) error {
		count := 0
		rows[i].visitChildren(func(_ string, item value) {
			if count < len(keys) {
				addField(record, keys[count], item)
			}
			count++
		})
		if count != len(keys) {
			return message.FieldCountError(count, len(keys))
		}
		return nil
	}}
}

// fromLists reads an object by its longest list, which holds records, the values of one column or
// the vector of one key. It omits shorter columns.
func fromLists(keys []string, values []value) (_ rowSource, found bool) {
	const maxKeysAlwaysColumns = 10
	lists := make([][]value, len(values))
	for j, v := range values {
		lists[j] = v.listItems()
	}
	longest := slices.MaxFunc(lists, func(a, b []value) int { return len(a) - len(b) })
	switch {
	case len(longest) == 0:
		return rowSource{}, false
	case longest[0].isObject():
		return fromRecords(longest), true
	case len(keys) > max(maxKeysAlwaysColumns, len(longest)) && !slices.ContainsFunc(longest, value.isString):
		return fromColumns([]string{"vector"}, [][]value{values}, len(keys)).withKeys(keys), true
	}
	for j := range lists {
		if len(lists[j]) < len(longest) {
			lists[j] = nil
		}
	}
	return fromColumns(keys, lists, len(longest)), true
}

// withKeys returns rows with keys as the first column.
func (r rowSource) withKeys(keys []string) rowSource {
	parse := r.parse
	r.hasKeyColumn = true
	r.parse = func(i int, record *frame.Record) error {
		record.Keys = append(record.Keys, keyColumn)
		record.AddUntyped([]byte(keys[i]), '.')
		return parse(i, record)
	}
	return r
}

// fromNestedObjects reads {row: {column: value}} or {column: {row: value}}.
func fromNestedObjects(keys []string, values []value, request *format.Request) (rowSource, error) {
	areOuterKeysRows, isCertain, err := inferOrientation(keys, values, request)
	if err != nil {
		return rowSource{}, err
	}
	rows, rowKeys := fromRecords(values), keys
	decision := dataset.Decision{Outcome: "outer keys are rows", Flag: "--layout features-first"}
	if !areOuterKeysRows {
		rows, rowKeys = fromColumnObjects(keys, values)
		decision = dataset.Decision{Outcome: "outer keys are columns", Flag: "--layout steps-first"}
	}
	innerKeys, _ := values[0].listMembers()
	if !areAllNumeric(rowKeys) && !slices.Contains(slices.Concat(keys, innerKeys), keyColumn) {
		rows = rows.withKeys(rowKeys)
	}
	if !isCertain {
		decision.Subject, decision.Rule, decision.IsSignificant = "orientation", "json-orientation", true
		decision.Evidence = fmt.Sprintf("the side of the JSON with more keys, %d, is read as the rows", rows.count)
		rows.Decide(decision)
	}
	return rows, nil
}

// inferOrientation takes the side with more keys as the rows. If only the shorter side has numeric
// keys, it may be the index of a wide frame or the columns of an embedding, and the cells decide.
func inferOrientation(keys []string, values []value, request *format.Request) (areOuterKeysRows, isCertain bool, err error) {
	if layout := request.Options.Layout; layout != "" {
		return layout == config.StepsFirst, true, nil
	}
	innerKeys, innerCells := values[0].listMembers()
	areOuterKeysRows = len(keys) > len(innerKeys)
	longer, shorter := innerKeys, keys
	if areOuterKeysRows {
		longer, shorter = keys, innerKeys
	}
	if areAllNumeric(longer) || !areAllNumeric(shorter) {
		return areOuterKeysRows, areAllNumeric(longer) && !areAllNumeric(shorter), nil
	}
	outerCells := make([]value, len(values))
	for j, object := range values {
		outerCells[j] = object.getPath("@values.0")
	}
	switch {
	case hasMixedTypes(innerCells) != hasMixedTypes(outerCells):
		return hasMixedTypes(innerCells), true, nil
	case !areOuterKeysRows: // pandas' default orientation
	case request.Rules.IsLabelName(keys[0]) || request.Rules.IsLabelName(keys[len(keys)-1]):
		return false, true, nil
	case slices.Contains(innerKeys, "0") || slices.Contains(innerKeys, "1"):
		return false, false, fmt.Errorf("the JSON may hold %d rows of %d columns, or the reverse; "+
			"--layout features-first reads the outer keys as columns, and steps-first as rows", len(innerKeys), len(keys))
	}
	return areOuterKeysRows, false, nil
}

func areAllNumeric(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return notation.StripDigits(key) != "" })
}

// fromColumnObjects reads {column: {row: value}}, in which a column may omit or reorder rows.
func fromColumnObjects(keys []string, objects []value) (_ rowSource, rowKeys []string) {
	rowByKey := map[string]int{}
	columns := make([][]value, len(objects))
	for j, object := range objects {
		column, row := make([]value, 0, len(rowKeys)), -1
		object.visitChildren(func(key string, cell value) {
			row++
			if row >= len(rowKeys) || rowKeys[row] != key {
				if _, found := rowByKey[key]; !found {
					rowByKey[key] = len(rowKeys)
					rowKeys = append(rowKeys, key)
				}
				row = rowByKey[key]
			}
			column = append(column, make([]value, max(0, row+1-len(column)))...)
			column[row] = cell
		})
		columns[j] = column
	}
	return fromColumns(keys, columns, len(rowKeys)), rowKeys
}
