package tui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/theme"
)

// promptEditor holds the text of Session.Prompt.
type promptEditor struct {
	prompt *pane.Prompt
	field  textinput.Model
	// err is the result of the last submit, until the next edit.
	err error
}

// setPrompt resets the editor if prompt differs from the current one. prompt may be nil.
func (e *promptEditor) setPrompt(prompt *pane.Prompt) {
	if prompt == e.prompt {
		return
	}
	*e = promptEditor{prompt: prompt}
	if prompt != nil {
		e.field = textinput.New()
		e.field.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program on the server
		e.field.SetVirtualCursor(false)
		e.field.Focus()
		e.field.SetValue(prompt.InitialText)
	}
}

// editPrompt applies a key press or a paste to the open prompt, if there is one.
func (m *Model) editPrompt(msg tea.Msg) {
	prompt, editor := m.session.Prompt, &m.promptEditor
	if prompt == nil {
		return
	}
	keyPress, _ := msg.(tea.KeyPressMsg)
	switch keyPress.String() {
	case "enter":
		editor.err = prompt.OnSubmit(editor.field.Value())
		if editor.err == nil {
			m.session.Prompt = nil
		}
		return
	case "esc":
		editor.field.SetValue("")
		m.session.Prompt = nil
	default:
		editor.err = nil
		editor.field, _ = editor.field.Update(msg)
	}
	if prompt.OnChange != nil {
		prompt.OnChange(editor.field.Value())
	}
}

// draw scrolls the text to the left if the cursor would not fit.
func (e *promptEditor) draw(canvas chart.Canvas) {
	const maxCursorWidth = 2
	labelEnd := canvas.Put(0, 0, e.prompt.Label+": ", theme.Accent)
	field := canvas.Sub(labelEnd, 0, canvas.Width(), 1)
	text, cursor := append([]rune(e.field.Value()), ' '), e.field.Position()
	beforeCursor := string(text[:cursor])
	x := field.Put(min(0, field.Width()-maxCursorWidth-chart.TextWidth(beforeCursor)), 0, beforeCursor, theme.Plain)
	x = field.Put(x, 0, string(text[cursor]), theme.Selected)
	x = field.Put(x, 0, string(text[cursor+1:]), theme.Plain)
	if e.err != nil {
		message := " " + option.FormatError(e.err)
		field.Put(max(0, min(x, field.Width()-chart.TextWidth(message))), 0, message, theme.Error)
	}
}
