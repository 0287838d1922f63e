package browser

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor/debug"
	"github.com/poolgen/poolgen/pools/typed"
)

var pictures = flag.String("pictures", "", "watch the pool for a minute, and write the manual's pictures to this directory")

func TestABusyPoolFitsEachScreen(t *testing.T) {
	pool := newBusyPool(t)
	b := open(t, debug.New(
		debug.Control(pool),
		debug.Tasks(pool, func(p photo) string { return fmt.Sprintf("%s/photo-%d.jpg", p.tenant, p.number) }),
		debug.Keys(pool, verbatim),
	), "/")
	b.waitForText(".tasks .unusual", "/photo-0.jpg")
	b.waitForText(".keys td", "harbor")
	b.waitForText(".settings", "retry.attempts=")
	b.waitForText(".time-running .detail", "Half within")
	b.waitUntil(`() => document.querySelector(".outcomes path.succeeded").getBBox().height > 0`)
	if *pictures != "" {
		b.waitForAnswers(57)
	}

	for _, screen := range []struct {
		width           int64
		scheme, picture string
	}{{320, "light", ""}, {390, "dark", "debug-phone.png"}, {768, "dark", ""}, {1180, "light", "debug-desktop.png"}} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		})
		require.NoError(t, err)
		b.do(chromedp.EmulateViewport(screen.width, 700))
		assert.Empty(t, b.overflowing(), "%d pixels wide", screen.width)
		if *pictures != "" && screen.picture != "" {
			require.NoError(t, os.WriteFile(filepath.Join(*pictures, screen.picture), run(b, chromedp.FullScreenshot(100)), 0o600))
		}
	}
}

// overflowing returns the classes of the parts of the page that are too narrow for their contents.
func (b *tab) overflowing() []string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[[]string](`[...document.querySelectorAll("html, header, section, footer")]
		.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.className || e.tagName)`))
}

type photo struct {
	tenant string
	number int
	takes  time.Duration
	broken bool
}

func shrink(ctx context.Context, p photo) (struct{}, error) {
	select {
	case <-time.After(p.takes):
	case <-ctx.Done():
	}
	if p.broken {
		return struct{}{}, errors.New("not a JPEG")
	}
	return struct{}{}, nil
}

// newBusyPool returns a pool with one stuck task, whose load rises above its capacity and falls again.
func newBusyPool(t *testing.T) *typed.Keyed[photo, struct{}, string] {
	t.Helper()
	pool, err := typed.NewKeyed(shrink, func(p photo) string { return p.tenant }, 6, 64, func(c *typed.KeyedConfig[photo]) {
		c.Name, c.Timings, c.PerKey, c.PerKeyQueue = "thumbnails", true, 4, 48
		c.OnError = func(context.Context, photo, error) {}
	})
	require.NoError(t, err)
	stopAtEnd(t, pool)
	require.NoError(t, pool.Execute(photo{tenant: "harbor", takes: time.Hour}))

	var load sync.WaitGroup
	t.Cleanup(load.Wait)
	load.Go(func() {
		random, start := rand.New(rand.NewPCG(1, 2)), time.Now()
		tenants := []string{"orchard", "orchard", "orchard", "orchard", "orchard", "harbor", "harbor", "meadow", "quarry"}
		for number := 1; t.Context().Err() == nil; number++ {
			_ = pool.Execute(photo{ // the page is meant to show refusals
				tenant: tenants[random.IntN(len(tenants))], number: number, broken: random.IntN(25) == 0,
				takes: time.Duration(math.Exp(0.7*random.NormFloat64()) * float64(40*time.Millisecond)),
			})
			perSecond := 100 - 65*math.Cos(time.Since(start).Seconds()/6.5)
			time.Sleep(time.Duration(float64(time.Second) / perSecond))
		}
	})
	return pool
}
