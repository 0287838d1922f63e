package main

import (
	"fmt"
	"html"
	"slices"
)

// drawChart draws a bar for each headline ratio at the first GOMAXPROCS, with a tick at its target.
func drawChart(results []result) []byte {
	const left, span, rowHeight, top = 290, 420, 20, 34
	procs := results[0].procs
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !r.headline || r.procs != procs })
	longest := 1.0
	for _, r := range results {
		longest = max(longest, r.ratio(), r.target)
	}
	x := func(ratio float64) float64 { return span * ratio / longest }
	height := top + rowHeight*len(results) + 6

	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="860" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
<text x="10" y="18" font-weight="bold">Times the speed of the best peer at GOMAXPROCS %d. Dashes: 1x. Tick: the target. Orange: short of it.</text>
`, height, procs)
	for i, r := range results {
		y, colour := top+i*rowHeight, "#2b7bba"
		if !r.met() {
			colour = "#e08a2e"
		}
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="14" fill="%s"/>`,
			left-8, y+11, html.EscapeString(r.name), left, y, x(r.ratio()), colour)
		svg = fmt.Appendf(svg, `<rect x="%.0f" y="%d" width="2" height="18"/><text x="%.0f" y="%d">%.2fx %s</text>`+"\n",
			left+x(r.target), y-2, left+x(max(r.ratio(), r.target))+8, y+11, r.ratio(), html.EscapeString(r.Best))
	}
	return fmt.Appendf(svg, `<path d="M%.0f %dV%d" stroke="black" stroke-dasharray="3"/>`+"\n</svg>\n", left+x(1), top-4, height)
}
