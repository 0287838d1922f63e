package debug

import (
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"sync"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/format.js
	formatJS string
	//go:embed page/history.js
	historyJS string
	//go:embed page/draw.js
	drawJS string
	//go:embed page/controls.js
	controlsJS string
	//go:embed page/pool.js
	poolJS string
	//go:embed page/main.js
	mainJS string
)

// page returns the document and its content security policy. The style and the script are
// inside the document, because the handler does not know which paths lead to it. No data is
// in it: the script fetches that, and the policy forbids it to turn a string into markup.
var page = sync.OnceValues(func() (document, policy string) {
	// A browser hashes these after it has made this change, which a checkout on Windows needs.
	unixLines := strings.NewReplacer("\r\n", "\n")
	style := unixLines.Replace(pageCSS)
	script := unixLines.Replace(formatJS + historyJS + drawJS + controlsJS + poolJS + mainJS)

	document = strings.NewReplacer(
		"<!-- style -->", "<style>"+style+"</style>",
		"<!-- script -->", `<script type="module">`+script+"</script>",
	).Replace(pageHTML)
	policy = strings.Join([]string{
		"default-src 'none'", "style-src " + hashSource(style), "script-src " + hashSource(script),
		"connect-src 'self'", "img-src data:", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'",
		"require-trusted-types-for 'script'",
	}, "; ")
	return document, policy
})

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func servePage(w http.ResponseWriter) {
	document, policy := page()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = io.WriteString(w, document) // it fails only if the client has left
}
