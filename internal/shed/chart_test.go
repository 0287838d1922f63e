package shed_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var chartPath = flag.String("chart", "", "draw the manual's chart in this SVG file")

var chartLoads = []float64{0.5, 0.7, 0.85, 1, 1.2, 1.5, 2, 3, 4, 6, 8, 12}

// curve is the answers in time at each of the chart's loads, as shares of the capacity.
type curve struct {
	label, colour string
	shares        []float64
}

func measureCurve(t *testing.T, s simulation) (shares []float64) {
	t.Helper()
	const until = 30 * time.Second
	for _, load := range chartLoads {
		requests := traffic{perSecond: load * capacity(1), until: until, times: exponential}.draw(rand.New(rand.NewPCG(0, 0)))
		shares = append(shares, s.run(t, requests).yield(1, 0, until))
	}
	return shares
}

func TestChart(t *testing.T) {
	with := curve{"with shed", "#2b7bba", measureCurve(t, simulation{pool: fixed(1, 100)})}
	without := curve{"without", "#c9701a", measureCurve(t, simulation{pool: fixed(1, 100), shedIsOff: true})}
	for i, load := range chartLoads {
		if load < 1 {
			assert.InDelta(t, without.shares[i], with.shares[i], 0.001, "at %v", load)
		} else if load >= 1.5 {
			assert.Greater(t, with.shares[i], 0.9, "at %v", load)
			assert.Less(t, without.shares[i], 0.75, "at %v", load)
		}
	}
	if *chartPath != "" {
		require.NoError(t, os.WriteFile(*chartPath, drawChart(without, with), 0o600))
	}
}

func drawChart(curves ...curve) []byte {
	const left, top, width, height = 56, 40, 500, 220
	least, most := chartLoads[0], chartLoads[len(chartLoads)-1]
	x := func(load float64) float64 { return left + width*math.Log(load/least)/math.Log(most/least) }
	y := func(share float64) float64 { return top + height*(1-share) }

	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="310" viewBox="0 0 640 310" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="10" y="20" font-weight="bold">Answers in time, as a share of capacity</text>
<text x="%d" y="300" text-anchor="middle">Load, as a multiple of capacity</text>
`, left+width/2)
	for percent := 0.0; percent <= 100; percent += 25 {
		at := y(percent / 100)
		svg = fmt.Appendf(svg, `<path d="M%d %.0fh%d" stroke="#ddd"/><text x="%d" y="%.0f" text-anchor="end">%.0f%%</text>`+"\n",
			left, at, width, left-8, at+4, percent)
	}
	for _, load := range []float64{0.5, 1, 1.5, 3, 6, 12} {
		svg = fmt.Appendf(svg, `<path d="M%.0f %dv%d" stroke="#ddd"/><text x="%.0[1]f" y="%[4]d" text-anchor="middle">%v×</text>`+"\n",
			x(load), top, height, top+height+18, load)
	}
	for _, c := range curves {
		svg = fmt.Appendf(svg, `<polyline fill="none" stroke="%s" stroke-width="2.5" points="`, c.colour)
		for i, load := range chartLoads {
			svg = fmt.Appendf(svg, "%.0f,%.0f ", x(load), y(c.shares[i]))
		}
		svg = fmt.Appendf(svg, `"/><text x="%d" y="%.0f" fill="%s" font-weight="bold">%s</text>`+"\n",
			left+width+6, y(c.shares[len(c.shares)-1])+4, c.colour, c.label)
	}
	return append(svg, "</svg>\n"...)
}
