package option

import (
	"errors"
	"strconv"

	"elbow/analysis/layout"
	"elbow/tui/format"
)

// maxMapNeighbors bounds the memory of the neighbor graph.
const maxMapNeighbors = 500

func listMapOptions() []Option {
	neighborCount := newAccessor("N", strconv.Itoa(layout.DefaultNeighborCount), func(s *Settings) *int { return &s.Map.NeighborCount },
		newIntParser(2, maxMapNeighbors), strconv.Itoa)
	minDistance := newAccessor("D", formatFloat(layout.DefaultMinDistance), func(s *Settings) *layout.OptionalFloat { return &s.Map.MinDistance },
		parseMinDistance, func(d layout.OptionalFloat) string { return format.SelectText(d.IsSet, formatFloat(d.Value), "") })
	components := newAccessor("X,Y", "1,2", func(s *Settings) *[2]int { return &s.Map.Components },
		parseComponents, func(pair [2]int) string { return joinWithCommas(pair[:]) })
	return []Option{
		{"method", "the layout of the map", Map, Analysis, enumAccessor(layout.UMAP, func(s *Settings) *layout.Method { return &s.Map.Method }, layout.PCA)},
		{"neighbors", "how many neighbours attract each row in UMAP", Map, Analysis, neighborCount},
		{"min-dist", "how tightly UMAP packs neighbours, from 0 to 1", Map, Analysis, minDistance},
		{"components", "the two principal components of --method pca", Map, Analysis, components},
		{"color", "the column that colours the map, or none for the density", Map, Analysis, stringAccessor("COLUMN", "the label", func(s *Settings) *string { return &s.Color })},
		{"projection", "save the coordinates of every row as .npy, or as .csv with row numbers", Map, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Projection })},
	}
}

func parseMinDistance(text string) (layout.OptionalFloat, error) {
	value, err := strconv.ParseFloat(text, 64)
	if isValid := err == nil && value >= 0 && value <= 1; !isValid {
		return layout.OptionalFloat{}, errors.New("expected a number from 0 to 1")
	}
	return layout.OptionalFloat{Value: value, IsSet: true}, nil
}

func parseComponents(text string) ([2]int, error) {
	components, err := parseDims(text)
	if err != nil || len(components) != 2 || components[0] == components[1] {
		return [2]int{}, errors.New("expected two different positive integers, such as 1,3")
	}
	return [2]int(components), nil
}
