package theme

import (
	"cmp"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/charmbracelet/colorprofile"
)

// Detect derives the capabilities of out from environment variables, without querying the terminal.
func Detect(out io.Writer, background Background, ascii bool) Terminal {
	profile := colorprofile.Detect(out, os.Environ())
	// colorprofile honors NO_COLOR only if its value parses as true.
	if os.Getenv("NO_COLOR") != "" {
		profile = min(profile, colorprofile.ASCII)
	}
	return Terminal{Profile: profile, Background: cmp.Or(background, Auto), ASCII: ascii || !isUTF8Locale()}
}

func isUTF8Locale() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	return runtime.GOOS == "windows" || strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8")
}
