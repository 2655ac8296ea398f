package scree

import (
	"errors"
	"slices"

	"elbow/analysis/layout"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/job"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// mapView draws the samples in the plane, and the sample at the cursor beside its neighbors.
type mapView struct {
	*state
	space  *app.MapSpace
	layout *layout.Layout
	colors *app.MapColors
	// neighborhood may be that of an earlier cursor, while the current one is searched.
	neighborhood job.StaleValue[*app.MapNeighborhood]
	err          error

	// pointIndex is the point at the cursor.
	pointIndex int
	window     chart.Window
	// focusedClass indexes the classes of colors, or is chart.NoClass.
	focusedClass int
	// showsSample splits a narrow screen between the map and the sample.
	showsSample bool
	// sampleOffset is sample.Neighborhood.Offset.
	sampleOffset int
}

func (*mapView) Name() string { return "map" }

func (*mapView) Description() string {
	return "Each sample as a point, by UMAP or on two principal components. UMAP draws neighbours together, so the gaps between clusters " +
		"and their sizes mean little. The headline says what share of each sample's nearest neighbours are still its nearest on the map. " +
		"A cell has the colour of its commonest class, and more dots where it has more points. " +
		chart.CursorGlyph + " is the cursor, and " + chart.NeighborGlyph + " marks its true nearest neighbours. For one graph the points are its nodes."
}

// newCommand returns the command for the focused data set, without the options of the other method.
func (v *mapView) newCommand() option.Invocation {
	focused := v.getFocused()
	command := v.session.NewInvocation(option.Map)
	command.Paths = []string{focused.Path}
	command.Settings.Map = command.Settings.Map.WithoutInapplicable()
	if v.hasOtherAtlas() {
		command.Settings.Read.Nodes = focused.Dataset.Graphs[0].NodeCount()
	}
	return command
}

// hasOtherAtlas reports whether the focused spectrum has only some of the graphs at its path.
func (v *mapView) hasOtherAtlas() bool {
	focused := v.getFocused()
	isOtherAtlas := func(other *app.Spectrum) bool { return other.Path == focused.Path && other.Dataset != focused.Dataset }
	return len(focused.Dataset.Graphs) > 0 && slices.ContainsFunc(v.spectra, isOtherAtlas)
}

// loadInput returns the focused data set. Its key is independent of the options of the spectrum if possible.
func (v *mapView) loadInput(executor *app.Executor) *app.Input {
	focused := v.getFocused()
	if v.hasOtherAtlas() {
		return &app.Input{Dataset: focused.Dataset, Path: focused.Path, Key: focused.Key}
	}
	return app.Load(executor, focused.Path, v.session.Settings())
}

func (v *mapView) Sync(executor *app.Executor) {
	settings := v.newCommand().Settings
	executor = executor.Detach()
	space := app.PrepareMap(executor, v.loadInput(executor), &settings)
	colors := app.ColorMap(executor, space, settings.Color)
	result := app.ComputeLayout(executor, space, settings.Map)
	v.err = executor.Err()
	if space == nil || v.space == nil || space.Space != v.space.Space {
		v.layout, v.colors = nil, nil
	}
	v.space = space
	if space == nil {
		return
	}
	// The earlier layout and colors of the same points stay on screen until they are replaced.
	if result != nil || v.err != nil {
		v.layout = result
	}
	if colors != v.colors && (colors != nil || v.err != nil) {
		v.colors, v.focusedClass = colors, chart.NoClass
	}
	v.pointIndex = pane.ClampIndex(v.pointIndex, space.Len())
	if v.layout != nil {
		v.neighborhood.Update(space.Key, app.FindMapNeighbors(executor.Detach(), space, v.pointIndex))
	}
}

func (v *mapView) Page() pane.Page {
	page := pane.NewPendingPage("Projecting "+v.getFocused().Name, v.err)
	switch {
	case errors.Is(v.err, layout.ErrIdenticalRows):
		page = pane.NewMessagePage("All rows are identical, so there is nothing to map.")
	case v.layout != nil && v.colors != nil:
		page = v.buildMapPage()
	case v.space != nil:
		page.Bindings = v.listOptionBindings()
	}
	page.Command = v.newCommand()
	return page
}

func (v *mapView) buildMapPage() pane.Page {
	pointMap := report.NewPointMap(v.layout, v.colors)
	pointMap.Window = v.window
	if v.focusedClass != chart.NoClass {
		pointMap.FocusedClass = new(v.focusedClass)
	}
	page := pane.Page{Bindings: slices.Concat(v.listNavigationBindings(), v.listOptionBindings(), v.listSampleBindings()), OnWheel: v.zoom}
	if v.layout.Stage == layout.Final {
		page.Content = report.MapContent(v.layout, v.colors, pointMap)
		page.Attachment = report.MapAttachment(v.layout, export.NPY)
	}
	pointMap.Cursor, pointMap.OnSelect = new(v.pointIndex), v.selectPoint
	if neighborhood := v.neighborhood.Value; neighborhood != nil {
		pointMap.Neighbors = neighborhood.Neighbors
	}

	header := chart.VStack{report.MapHeadline(v.layout), report.MapSettingsLine(v.layout), v.buildUnusedOptionWarnings(), pane.ErrorMessage(v.err)}
	legend := chart.MapLegend{Coloring: v.colors.Coloring, FocusedClass: pointMap.FocusedClass}
	page.Main, page.Side = chart.VStack{header, pointMap, legend}, v.buildSamplePanel()
	if v.showsSample {
		page.NarrowMain = chart.VStack{header, chart.HSplit{Left: pointMap, Right: page.Side}, legend}
	}
	return page
}
