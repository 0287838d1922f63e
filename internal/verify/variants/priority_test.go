package variants

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sort"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// The model test covers short queues. These are long enough for a tree of three levels.
func TestADeepPriorityQueueRunsLikeASortedList(t *testing.T) {
	type queued struct {
		*harness.Task
		future harness.Future // nil after Execute
	}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			capacity := rapid.SampledFrom([]int{100, 300, 1000, 30_000, 30_000}).Draw(t, "capacity")
			p, err := FixedByRank.New(harness.Config{Core: 1, Queue: capacity, WhenFull: executor.DiscardOldest})
			require.NoError(t, err)
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			var list []queued
			var want, ran []int
			turns, made := make(chan struct{}), 0
			defer func() { p.ShutdownNow(); close(turns) }()
			submit := func(rank int, tracked bool) (q queued) {
				id := made
				made++
				q.Task = &harness.Task{ID: id, Rank: rank, Do: func(context.Context) (int, error) {
					ran = append(ran, id)
					<-turns
					return 0, nil
				}}
				if tracked {
					q.future, err = p.Submit(context.Background(), q.Task)
				} else {
					err = p.Execute(q.Task)
				}
				if err != nil {
					t.Fatal(err)
				}
				return q
			}
			want = append(want, submit(0, false).ID)
			synctest.Wait()

			for range rapid.IntRange(1, 8).Draw(t, "steps") {
				count := rapid.SampledFrom([]int{1, 5, 70, 500, 500, 20_000}).Draw(t, "count")
				switch rapid.SampledFrom([]string{"submit", "submit", "run", "cancel", "remove"}).Draw(t, "step") {
				case "submit":
					spread := rapid.SampledFrom([]int{1, 3, 1 << 20}).Draw(t, "spread")
					drift, tracked := rapid.IntRange(-1, 1).Draw(t, "drift"), rapid.IntRange(0, 2).Draw(t, "tracked")
					for range count {
						q := submit(random.IntN(spread)+drift*made, random.IntN(2) < tracked)
						if len(list) == capacity {
							if q.Rank > list[capacity-1].Rank {
								continue
							}
							list = list[:capacity-1]
						}
						list = slices.Insert(list, sort.Search(len(list), func(i int) bool { return list[i].Rank > q.Rank }), q)
					}
				case "run":
					for range min(count, len(list)) {
						turns <- struct{}{}
						want, list = append(want, list[0].ID), list[1:]
					}
					synctest.Wait()
				case "cancel":
					list = slices.DeleteFunc(list, func(q queued) bool {
						return q.future != nil && random.IntN(count+1) > 0 && assert.True(t, q.future.Cancel())
					})
				case "remove":
					match, before := func(task *harness.Task) bool { return task.ID%(count+1) == 0 }, len(list)
					list = slices.DeleteFunc(list, func(q queued) bool { return match(q.Task) })
					require.Len(t, p.Remove(match), before-len(list))
				}
				require.Equal(t, len(list), p.Stats().Queued)
			}
			require.True(t, slices.Equal(want, ran), "the order of running")
			require.True(t, slices.EqualFunc(list, p.Remove(func(*harness.Task) bool { return true }),
				func(q queued, task *harness.Task) bool { return q.Task == task }), "the order of the rest")
		})
	})
}

func TestADeepPriorityQueueKeepsNoCanceledTask(t *testing.T) {
	eachVariant(t, []harness.Variant{FixedByRank}, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		futures, refs := make([]harness.Future, 30_000), make([]weak.Pointer[harness.Task], 30_000)
		for i := range futures {
			task := &harness.Task{Rank: i * 7919 % len(futures)}
			future, err := p.Submit(context.Background(), task)
			require.NoError(t, err)
			futures[i], refs[i] = future, weak.Make(task)
		}
		for i := 0; i < len(futures); i += 2 {
			futures[i].Cancel()
		}
		runtime.GC()
		for i, ref := range refs {
			require.Equal(t, i%2 == 0, ref.Value() == nil, "task %d", i)
		}
	})
}
