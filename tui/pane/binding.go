package pane

import (
	"maps"
	"slices"

	"charm.land/bubbles/v2/key"
)

// Binding is a key.Binding with the action of each of its keys.
type Binding struct {
	key.Binding
	// Actions maps the Bubble Tea name of each key to its action.
	Actions map[string]func()
	// IsHiddenFromFooter lists the binding only on the help screen.
	IsHiddenFromFooter bool
}

// BindKeys binds several keys under one help entry. label is the spelling of the keys in it.
func BindKeys(label, description string, actions map[string]func()) Binding {
	keys := slices.Sorted(maps.Keys(actions))
	return Binding{Binding: key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, description)), Actions: actions}
}

// BindKey binds the key with that name.
func BindKey(name, description string, action func()) Binding {
	return BindKeys(name, description, map[string]func(){name: action})
}

// HideFromFooter returns b with IsHiddenFromFooter set.
func (b Binding) HideFromFooter() Binding {
	b.IsHiddenFromFooter = true
	return b
}

const (
	// pageDelta is the step of the page keys and the shifted arrow keys.
	pageDelta = 10
	// endDelta is the step of home and end. It exceeds the length of any list.
	endDelta = 1 << 30
)

// BindHorizontal binds the left and right keys to move.
func BindHorizontal(description string, move func(delta int)) Binding {
	return bindDeltas("←→", description, move, map[string]int{
		"left": -1, "h": -1, "right": 1, "l": 1, "shift+left": -pageDelta, "H": -pageDelta, "shift+right": pageDelta, "L": pageDelta,
	})
}

// BindVertical binds the up and down keys, the page keys, home and end to move.
func BindVertical(description string, move func(delta int)) Binding {
	return bindDeltas("↑↓", description, move, map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -pageDelta, "pgdown": pageDelta, "home": -endDelta, "end": endDelta,
	})
}

// BindPlusMinus binds + and - to change.
func BindPlusMinus(description string, change func(delta int)) Binding {
	return bindDeltas("+ -", description, change, map[string]int{"+": 1, "=": 1, "-": -1})
}

func bindDeltas(label, description string, move func(delta int), deltas map[string]int) Binding {
	actions := make(map[string]func(), len(deltas))
	for name, delta := range deltas {
		actions[name] = func() { move(delta) }
	}
	return BindKeys(label, description, actions)
}

// ClampIndex limits index to the range from 0 to count-1. It returns 0 if count is 0.
func ClampIndex(index, count int) int { return max(0, min(index, count-1)) }

// CursorMover returns a function that adds delta to *cursor and clamps it to count items.
func CursorMover(cursor *int, count int) func(delta int) {
	return func(delta int) { *cursor = ClampIndex(*cursor+delta, count) }
}
