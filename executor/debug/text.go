package debug

import (
	"errors"
	"runtime"
	"strings"

	"github.com/poolgen/poolgen/internal/guard"
)

// longestText is in characters.
const longestText = 200

// textOf returns the user's words for a value.
func textOf[V any](value V, describe func(V) string) (text string) {
	guard.Call(func() { text = describe(value) }, func(failure error) { text = panicText(failure) })
	return clip(text)
}

// panicText leaves out any panic value but the runtime's, since it may hold the very data
// that the user's function was meant to keep off the page.
func panicText(failure error) string {
	fault, isRuntimes := errors.AsType[runtime.Error](failure)
	if isRuntimes {
		return "(the describing function panicked: " + fault.Error() + ")"
	}
	return "(the describing function panicked)"
}

// clip returns the start of a text, as valid UTF-8.
func clip(text string) string {
	var clipped strings.Builder
	length := 0
	for _, r := range text {
		if length == longestText {
			clipped.WriteRune('…')
			break
		}
		clipped.WriteRune(r)
		length++
	}
	return clipped.String()
}
