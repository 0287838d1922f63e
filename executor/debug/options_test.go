package debug_test

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/debug"
	"github.com/poolgen/poolgen/pools/typed"
)

func TestOnlyTheOldestTasksAreDescribed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mail := newMail(t, 50, 0)
		for i := range 50 {
			require.NoError(t, mail.Execute(strconv.Itoa(i)))
			time.Sleep(time.Second)
		}
		calls := 0
		tasks := read(t, debug.New(debug.Tasks(mail, func(task string) string {
			calls++
			return "letter " + task
		})))[0].Tasks

		require.Len(t, tasks, 10)
		assert.Equal(t, 10, calls)
		assert.Equal(t, taskJSON{50 * time.Second, "letter 0"}, tasks[0])
		assert.Equal(t, taskJSON{41 * time.Second, "letter 9"}, tasks[9])
	})
}

func TestKeysAreShownOnlyInTheUsersWords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, err := typed.NewKeyed(stall, func(task string) int { return len(task) }, 2, executor.Unbounded)
		require.NoError(t, err)
		defer pool.ShutdownNow()
		h := debug.New(debug.Keys(pool, func(key int) string { return strconv.Itoa(key) + " letters" }))
		assert.Equal(t, []keyJSON{}, read(t, h)[0].Keys)

		for key := 20; key > 0; key-- {
			for range key {
				require.NoError(t, pool.Execute(strings.Repeat("x", key)))
			}
			synctest.Wait()
		}
		keys := read(t, h)[0].Keys
		require.Len(t, keys, 10)
		assert.Equal(t, keyJSON{"20 letters", 19, 1}, keys[0])
		assert.Equal(t, keyJSON{"11 letters", 11, 0}, keys[9])
		assert.Nil(t, read(t, debug.Handler(pool))[0].Keys)
	})
}

func TestWhatBecomesOfADescription(t *testing.T) {
	saying := func(text string) func(string) string { return func(string) string { return text } }
	for name, c := range map[string]struct {
		describe func(string) string
		want     string
	}{
		"markup":        {saying("</script><b>"), "</script><b>"},
		"at the limit":  {saying(strings.Repeat("é", 200)), strings.Repeat("é", 200)},
		"too long":      {saying(strings.Repeat("é", 1<<20)), strings.Repeat("é", 200) + "…"},
		"invalid UTF-8": {saying("a\xffb"), "a\uFFFDb"},
		"a panic":       {func(task string) string { panic(task) }, "(the describing function panicked)"},
		"a fault": {
			func(task string) string { return strings.Fields(task)[1] },
			"(the describing function panicked: runtime error: index out of range [1] with length 1)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				mail := newMail(t, 1, 0)
				require.NoError(t, mail.Execute("secret"))
				synctest.Wait()
				assert.Equal(t, []taskJSON{{Text: c.want}}, read(t, debug.New(debug.Tasks(mail, c.describe)))[0].Tasks)
			})
		})
	}
}

func TestANilArgumentPanicsAtOnce(t *testing.T) {
	assert.PanicsWithValue(t, "debug: Watch was given a nil pool", func() { debug.Handler(nil) })
	assert.PanicsWithValue(t, "debug: Tasks needs a function that describes a task", func() { debug.Tasks(newMail(t, 1, 1), nil) })
}
