package variants

import (
	"context"
	"fmt"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var profileLabels = regexp.MustCompile(`# labels: (.*)`)

// ownLabels returns the calling goroutine's labels, as a profile prints them.
func ownLabels() string {
	var profile strings.Builder
	err := pprof.Lookup("goroutine").WriteTo(&profile, 1)
	if err != nil {
		return err.Error()
	}
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		match := profileLabels.FindStringSubmatch(record)
		if match != nil && strings.Contains(record, "variants.ownLabels") {
			return match[1]
		}
	}
	return "none"
}

func notingLabels(labels *string) *harness.Task {
	return &harness.Task{Do: func(context.Context) (int, error) { *labels = ownLabels(); return 0, nil }}
}

func TestAHandlersLabelsDoNotOutlastIt(t *testing.T) {
	execute := harness.Way{Name: "Execute", Run: func(_ context.Context, p harness.Pool, task *harness.Task) error { return p.Execute(task) }}
	for _, way := range append([]harness.Way{execute}, everyWay...) {
		for _, ownContext := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s,own=%v", way.Name, ownContext), func(t *testing.T) {
				eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
					var inside, next string
					task := &harness.Task{Do: func(ctx context.Context) (int, error) {
						if !ownContext {
							ctx = context.Background()
						}
						pprof.Do(ctx, pprof.Labels("step", "resize"), func(context.Context) { inside = ownLabels() })
						return 0, nil
					}}
					go func() {
						assert.NoError(t, way.Run(pprof.WithLabels(t.Context(), pprof.Labels("request", "7")), p, task))
					}()
					synctest.Wait()
					assert.NoError(t, p.Execute(notingLabels(&next)))
					release()
					label := fmt.Sprintf(`"pool":%q`, p.Name())
					assert.Equal(t, "{"+label+"}", next)
					assert.Contains(t, inside, `"step":"resize"`)
					if ownContext {
						assert.Contains(t, inside, label)
					}
				})
			})
		}
	}
}

// The harness gives a hook to every pool whose handler takes no context. This pool has none.
func TestLabelsDoNotOutlastAHandlerThatTakesNoContext(t *testing.T) {
	p, err := newSingle(func(c *singleConfig) { c.Name = "thumbs" })
	require.NoError(t, err)
	var next string
	require.NoError(t, p.Execute(&harness.Task{Do: func(ctx context.Context) (int, error) {
		pprof.Do(ctx, pprof.Labels("step", "resize"), func(context.Context) {})
		return 0, nil
	}}))
	require.NoError(t, p.Execute(notingLabels(&next)))
	require.NoError(t, p.Close())
	assert.Equal(t, `{"pool":"thumbs"}`, next)
}

func TestCallerRunsLeavesNoLabelOfThePoolOnTheSubmitter(t *testing.T) {
	eachVariant(t, []harness.Variant{Fixed}, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		require.NoError(t, p.Reconfigure(func(c *harness.Config) { c.Queue, c.WhenFull = 0, executor.CallerRuns }))
		task := &harness.Task{Do: func(ctx context.Context) (int, error) {
			pprof.Do(ctx, pprof.Labels("step", "resize"), func(context.Context) {})
			return 0, nil
		}}
		require.NoError(t, p.ExecuteContext(pprof.WithLabels(t.Context(), pprof.Labels("request", "7")), task))
		require.Equal(t, 1, task.Runs())
		assert.NotContains(t, ownLabels(), `"pool"`)
	})
}
