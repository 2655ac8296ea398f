package scree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/layout"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
)

// bindDirections binds the keys of left, right, up and down, in that order, to move.
func bindDirections(label, description string, move func(direction chart.Point), keySets ...[4]string) pane.Binding {
	directions := [4]chart.Point{{-1, 0}, {1, 0}, {0, 1}, {0, -1}}
	actions := map[string]func(){}
	for _, names := range keySets {
		for i, name := range names {
			actions[name] = func() { move(directions[i]) }
		}
	}
	return pane.BindKeys(label, description, actions)
}

// bindSteps binds the key next to step(1), and previous to step(-1).
func bindSteps(next, previous, description string, step func(delta int)) pane.Binding {
	return pane.BindKeys(next+" "+previous, description, map[string]func(){next: func() { step(1) }, previous: func() { step(-1) }})
}

func (v *mapView) listNavigationBindings() []pane.Binding {
	pan := bindDirections("shift+arrows", "pan", v.pan, [4]string{"shift+left", "shift+right", "shift+up", "shift+down"}, [4]string{"H", "L", "K", "J"})
	pan.IsHiddenFromFooter = v.window.ZoomLevel == 0
	bindings := []pane.Binding{
		bindDirections("←↓↑→", "cursor", v.moveCursor, [4]string{"left", "right", "up", "down"}, [4]string{"h", "l", "k", "j"}),
		bindSteps("z", "Z", "zoom", v.zoom), pan, pane.BindPlusMinus("zoom", v.zoom).HideFromFooter(),
	}
	if v.window.ZoomLevel > 0 {
		bindings = append(bindings, pane.BindKey("0", "whole map", func() { v.window = chart.Window{} }).HideFromFooter())
	}
	return bindings
}

func (v *mapView) listOptionBindings() []pane.Binding {
	isPCA := v.session.Settings().Map.Method == layout.PCA
	otherMethod := "PCA"
	if isPCA {
		otherMethod = "UMAP"
	}
	bindings := []pane.Binding{pane.BindKey("p", otherMethod, func() {
		option.Lookup(option.Map, "method").Step(v.session.Settings(), []string{string(layout.UMAP), string(layout.PCA)}, 1)
		v.window = chart.Window{}
	})}
	if isPCA && v.space.ComponentCount > 2 {
		bindings = append(bindings,
			bindSteps("]", "[", "x axis", func(delta int) { v.stepComponent(0, delta) }),
			bindSteps("}", "{", "y axis", func(delta int) { v.stepComponent(1, delta) }))
	}
	if !v.space.HasNodeRows {
		bindings = append(bindings, bindSteps("c", "C", "colour", v.stepColor))
	}
	return bindings
}

func (v *mapView) listSampleBindings() (bindings []pane.Binding) {
	if coloring := v.colors.Coloring; coloring != nil && !coloring.IsRamp() {
		bindings = append(bindings, bindSteps("n", "N", "one class", v.stepClass))
	}
	bindings = append(bindings, pane.BindColumnOffset(v.space.Dataset, &v.sampleOffset)...)
	return append(bindings,
		pane.BindKey("g", "go to a row", func() { v.session.Prompt = &pane.Prompt{Label: "row", OnSubmit: v.goToRow} }).HideFromFooter(),
		pane.BindKey("enter", "show or hide the sample on a narrow screen", func() { v.showsSample = !v.showsSample }).HideFromFooter())
}

func (v *mapView) selectPoint(index int) {
	v.pointIndex, v.showsSample = index, true
	v.window = v.window.Reveal(v.layout.Points, index)
}

func (v *mapView) moveCursor(direction chart.Point) {
	v.selectPoint(v.window.FindNextPoint(v.layout.Points, v.pointIndex, direction))
}

func (v *mapView) zoom(delta int) { v.window = v.window.Zoom(delta, v.layout.Points, v.pointIndex) }

// pan moves the window, and the cursor too if it would be left outside.
func (v *mapView) pan(direction chart.Point) {
	v.window = v.window.Pan(direction)
	if v.window.Reveal(v.layout.Points, v.pointIndex) != v.window {
		v.pointIndex = v.window.FindCentralPoint(v.layout.Points)
	}
}

// stepComponent changes the component of axis, and skips that of the other axis.
func (v *mapView) stepComponent(axis, delta int) {
	options := &v.session.Settings().Map
	components := options.GetComponents()
	components[axis] += delta
	if components[0] == components[1] {
		components[axis] += delta
	}
	if components[axis] >= 1 && components[axis] <= v.space.ComponentCount {
		options.Components, v.window = components, chart.Window{}
	}
}

func (v *mapView) stepColor(delta int) {
	settings := v.session.Settings()
	names := append(app.ListColorColumns(v.space.Space), loaders.None)
	index := max(0, slices.Index(names, settings.Color))
	if data := v.space.Dataset; settings.Color == "" && data.Labels == nil && data.Groups == nil {
		index = len(names) - 1
	}
	settings.Color = names[(index+delta+len(names))%len(names)]
}

// stepClass focuses the next class that has points, or none after the last, and moves the cursor into it.
func (v *mapView) stepClass(delta int) {
	members := v.colors.Coloring.Members
	stateCount := len(members) + 1
	for {
		v.focusedClass = (v.focusedClass+1+delta+stateCount)%stateCount - 1
		if v.focusedClass == chart.NoClass {
			return
		}
		if indices := members[v.focusedClass]; len(indices) > 0 {
			v.pointIndex = int(indices[0])
			v.window = v.window.Reveal(v.layout.Points, v.pointIndex)
			return
		}
	}
}

func (v *mapView) goToRow(text string) error {
	sourceRow, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || v.layout == nil {
		return fmt.Errorf("expected a row number, not %q", text)
	}
	space := v.layout.Space
	index := slices.IndexFunc(space.Rows, func(row int32) bool { return report.GetMapSourceRow(space, int(row)) == sourceRow })
	if index < 0 {
		return fmt.Errorf("%s is not on the map", sample.FormatRow(sourceRow))
	}
	v.selectPoint(index)
	return nil
}
