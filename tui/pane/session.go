package pane

import (
	"os"
	"slices"
	"strings"

	"elbow/tui/option"
)

// Session is the state that all panes share: the selected data, its settings and the current tab.
type Session struct {
	Tab Tab
	// MarkedPaths are additional spectra in Scree, and the candidates in Metrics.
	MarkedPaths []string
	// DiscoveredCandidates are the synthetic data sets found beside the open data set. Metrics
	// uses them while no path is marked.
	DiscoveredCandidates []string
	// Prompt is the open text prompt, or nil.
	Prompt *Prompt

	path string
	// defaultSettings apply to a path until EditSettings adds it to settingsByPath.
	defaultSettings option.Settings
	settingsByPath  map[string]*option.Settings
}

// Prompt asks for a line of text.
type Prompt struct {
	Label, InitialText string
	// OnChange, if set, is called after each edit, and with "" if the prompt is canceled.
	OnChange func(text string)
	// OnSubmit is called on enter. If it returns an error, the prompt stays open.
	OnSubmit func(text string) error
}

// ExpandHome replaces a leading ~ in path with the home directory.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// NewSession opens paths[0] and marks the other paths. Each of paths gets a copy of settings.
func NewSession(paths []string, settings option.Settings) *Session {
	s := &Session{defaultSettings: settings, settingsByPath: map[string]*option.Settings{}}
	for _, path := range paths {
		s.settingsByPath[path] = new(settings)
	}
	if len(paths) == 0 {
		s.SetPath("")
		return s
	}
	s.defaultSettings = settings.WithoutDatasetOptions()
	s.MarkedPaths = slices.Clone(paths[1:])
	s.SetPath(paths[0])
	return s
}

// Path returns the path of the open data set, or "" if there is none.
func (s *Session) Path() string { return s.path }

// SetPath opens the data set at path, with the settings that it had before.
func (s *Session) SetPath(path string) {
	s.path = path
	s.EditSettings(path)
}

// Settings returns the settings of the open data set, for reading and writing.
func (s *Session) Settings() *option.Settings { return s.settingsByPath[s.path] }

// CopySettings returns a copy of the settings of path.
func (s *Session) CopySettings(path string) option.Settings {
	if settings := s.settingsByPath[path]; settings != nil {
		return *settings
	}
	return s.defaultSettings
}

// EditSettings returns the settings of path for writing.
func (s *Session) EditSettings(path string) *option.Settings {
	if s.settingsByPath[path] == nil {
		s.settingsByPath[path] = new(s.defaultSettings)
	}
	return s.settingsByPath[path]
}

// ListOtherMarkedPaths returns MarkedPaths without the open data set.
func (s *Session) ListOtherMarkedPaths() []string {
	return slices.DeleteFunc(slices.Clone(s.MarkedPaths), func(path string) bool { return path == s.path })
}

// ListInputPaths returns every path that the session has opened, marked or configured.
func (s *Session) ListInputPaths() []string {
	paths := slices.Concat(s.MarkedPaths, s.defaultSettings.Read.Streams.Files())
	for path, settings := range s.settingsByPath {
		paths = append(paths, path)
		paths = append(paths, settings.InputPaths()...)
	}
	return paths
}

// NewInvocation returns command on the open data set and otherPaths, with the current settings.
func (s *Session) NewInvocation(command option.Command, otherPaths ...string) option.Invocation {
	return option.Invocation{Command: command, Paths: append([]string{s.path}, otherPaths...), Settings: *s.Settings()}
}

// BindOptionCycle binds the key with that name to select the next choice of an option of command.
func (s *Session) BindOptionCycle(name, description string, command option.Command, optionName string) Binding {
	return BindKey(name, description, func() {
		cycled := option.Lookup(command, optionName)
		cycled.Step(s.Settings(), cycled.Choices, 1)
	})
}
