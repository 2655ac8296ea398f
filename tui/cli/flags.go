package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"elbow/tui/option"
)

// flagValue implements pflag.Value for one option of settings.
type flagValue struct {
	option   option.Option
	settings *option.Settings
}

func (f flagValue) String() string        { return f.option.Get(f.settings) }
func (f flagValue) Set(text string) error { return f.option.Set(f.settings, text) }
func (f flagValue) Type() string          { return f.option.Placeholder }

// registerFlags adds the options of id to command, with their completions and a usage text that
// lists them by section.
func registerFlags(command *cobra.Command, id option.Command, settings *option.Settings) {
	options := option.ForCommand(id)
	for _, declared := range options {
		flag := command.Flags().VarPF(flagValue{declared, settings}, declared.Name, "", declared.Help)
		if declared.IsBoolean() {
			flag.NoOptDefVal = "true"
		} else if declared.Choices != nil {
			// This fails only if the flag is missing or already has a completion.
			_ = command.RegisterFlagCompletionFunc(declared.Name, cobra.FixedCompletions(declared.Choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	printDefaultUsage := command.UsageFunc()
	command.SetUsageFunc(func(requested *cobra.Command) error {
		if requested != command {
			return printDefaultUsage(requested)
		}
		command.Print(formatUsage(command, options))
		return nil
	})
}

func formatUsage(command *cobra.Command, options []option.Option) string {
	const commandIndent, flagIndent = 14, 26
	var text strings.Builder
	text.WriteString("Usage:\n  " + command.UseLine() + "\n\nExamples:\n" + command.Example + "\n")
	if command.HasSubCommands() {
		text.WriteString("\nCommands:\n")
		for _, subcommand := range command.Commands() {
			if subcommand.IsAvailableCommand() {
				text.WriteString(formatDefinition(subcommand.Name(), subcommand.Short, commandIndent))
			}
		}
		return text.String() + "\nelbow COMMAND --help lists a command's flags. elbow --version prints the version.\n"
	}
	for _, section := range []option.Section{option.Analysis, option.Reading, option.Graphs, option.Output} {
		heading := "\n" + string(section) + ":\n"
		for _, declared := range options {
			if declared.Section == section {
				text.WriteString(heading + formatDefinition("--"+declared.Name+" "+declared.Placeholder, formatFlagHelp(declared), flagIndent))
				heading = ""
			}
		}
	}
	return text.String()
}

// formatFlagHelp appends the default to the help, unless the placeholder starts with it.
func formatFlagHelp(declared option.Option) string {
	if declared.IsBoolean() || declared.Default == "" || strings.HasPrefix(declared.Placeholder, declared.Default+"|") {
		return declared.Help
	}
	return declared.Help + " (default: " + declared.Default + ")"
}

// formatDefinition formats term, then description wrapped between indent and defaultWidth.
func formatDefinition(term, description string, indent int) string {
	var lines []string
	line := "  " + term
	if len(line) >= indent {
		lines = append(lines, line)
		line = ""
	}
	for word := range strings.FieldsSeq(description) {
		if len(line) > indent && len(line)+1+len(word) > defaultWidth {
			lines = append(lines, line)
			line = ""
		}
		line += strings.Repeat(" ", max(1, indent-len(line))) + word
	}
	return strings.Join(append(lines, line), "\n") + "\n"
}
