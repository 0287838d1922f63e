package keyed

import (
	"cmp"
	"slices"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/sizes"
)

// Busiest returns up to n of the keys that have the most tasks, the busiest first. It is called under the pool's
// lock with no lease out, and calls pause now and then. Any other method may be called during a pause.
func (q *Queue[T, K]) Busiest(n int, pause func()) (loads []executor.KeyLoad[K]) {
	keepBusiest := func() {
		slices.SortFunc(loads, func(a, b executor.KeyLoad[K]) int { return cmp.Compare(b.Queued+b.Running, a.Queued+a.Running) })
		seen := make(map[K]bool, len(loads))
		loads = slices.DeleteFunc(loads, func(load executor.KeyLoad[K]) bool {
			again := seen[load.Key]
			seen[load.Key] = true
			return again
		})
		loads = loads[:min(len(loads), n)]
	}
	least := 1
	q.keys.each(func(k *key[T, K]) {
		if k.tasks.Len()+k.running >= least {
			loads = append(loads, executor.KeyLoad[K]{Key: k.id.name, Queued: k.tasks.Len(), Running: k.running})
		}
	}, func(chain int) {
		if len(loads)/2 > n {
			keepBusiest()
			least = loads[len(loads)-1].Queued + loads[len(loads)-1].Running + 1
		}
		if (chain+1)%sizes.BulkStep == 0 {
			pause()
		}
	})
	keepBusiest()
	return loads
}
