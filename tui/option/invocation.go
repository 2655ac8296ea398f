package option

import (
	"fmt"
	"strings"

	"elbow/tui/format"
)

// Invocation is a command with its paths and settings.
type Invocation struct {
	Command  Command
	Paths    []string
	Settings Settings
}

// Args returns the arguments after "elbow", without output options and default values.
func (v Invocation) Args() []string {
	args := []string{v.Command.Name()}
	for _, path := range v.Paths {
		if len(path) > 1 && path[0] == '-' {
			path = "./" + path
		}
		args = append(args, path)
	}
	for _, o := range ForCommand(v.Command) {
		value := o.Get(&v.Settings)
		switch {
		case value == "" || o.Section == Output:
		case o.IsBoolean():
			args = append(args, "--"+o.Name)
		default:
			args = append(args, "--"+o.Name, value)
		}
	}
	return args
}

// String returns the command line, quoted for a POSIX shell.
func (v Invocation) String() string {
	words := []string{"elbow"}
	for _, arg := range v.Args() {
		words = append(words, quoteShellWord(arg))
	}
	return strings.Join(words, " ")
}

// quoteShellWord quotes word for a shell. Control characters become octal escapes, so that pasting the
// result cannot submit a command.
func quoteShellWord(word string) string {
	const safeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@"
	switch {
	case word != "" && strings.Trim(word, safeCharacters) == "":
		return word
	case format.EscapeControls(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var escaped strings.Builder
	for _, b := range []byte(word) {
		if strings.IndexByte(safeCharacters, b) >= 0 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, `\%03o`, b)
		}
	}
	return "$'" + escaped.String() + "'"
}
