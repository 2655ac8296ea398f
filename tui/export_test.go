package tui

import (
	"fmt"
	"reflect"
	"strings"

	"elbow/tui/pane"
)

// These methods expose internal state to the tests in package tui_test.

func (m *Model) Page() pane.Page       { return m.getCurrentPane().Page() }
func (m *Model) Views() *pane.ViewList { return m.getCurrentPane().Views() }
func (m *Model) HasDialog() bool       { return m.dialog != nil }

// GetPromptText returns the text of the prompt, if one is open.
func (m *Model) GetPromptText() (text string, isOpen bool) {
	return m.promptEditor.field.Value(), m.session.Prompt != nil
}

// GetStage returns the stage of the job that the current pane waits for, or "".
func (m *Model) GetStage() string {
	status, _ := m.runner.Status()
	return status.Stage
}

// DumpState formats every field of the session, the panes and the dialog. It follows the pointers
// to types of the pane packages, and gives the address of anything else.
func (m *Model) DumpState() string {
	var dump strings.Builder
	dumpValue(&dump, reflect.ValueOf([]any{m.session, m.panes, m.dialog}), map[uintptr]bool{})
	return dump.String()
}

func dumpValue(dump *strings.Builder, value reflect.Value, isVisited map[uintptr]bool) {
	switch value.Kind() {
	case reflect.Pointer:
		fmt.Fprint(dump, value.Pointer(), " ")
		if strings.HasPrefix(value.Type().Elem().PkgPath(), "elbow/tui/pane") && !value.IsNil() && !isVisited[value.Pointer()] {
			isVisited[value.Pointer()] = true
			dumpValue(dump, value.Elem(), isVisited)
		}
	case reflect.Interface:
		dumpValue(dump, value.Elem(), isVisited)
	case reflect.Struct:
		for _, field := range value.Fields() {
			dumpValue(dump, field, isVisited)
		}
	case reflect.Slice:
		for i := range value.Len() {
			dumpValue(dump, value.Index(i), isVisited)
		}
	case reflect.Map:
		fmt.Fprint(dump, value.Len(), " ")
	default:
		fmt.Fprint(dump, value, " ")
	}
}
