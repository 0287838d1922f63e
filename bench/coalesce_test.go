package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"k8s.io/client-go/util/workqueue"
)

const coalescedKeys = 8

func coalescedKey(id int) int { return id % coalescedKeys }

// controller is a workqueue as Kubernetes uses one: it queues keys, and a worker looks up the key's latest task.
type controller struct {
	queue   *workqueue.Typed[int]
	workers int
	latest  map[int]int // ids by key
	running map[int]int // the same
}

func (c *controller) add(id int) {
	c.latest[coalescedKey(id)] = id
	c.queue.Add(coalescedKey(id))
	c.fillWorkers()
}

func (c *controller) finish(key int) {
	delete(c.running, key)
	c.queue.Done(key)
	c.fillWorkers()
}

func (c *controller) fillWorkers() {
	for len(c.running) < c.workers && c.queue.Len() > 0 {
		key, _ := c.queue.Get()
		c.running[key] = c.latest[key]
	}
}

// heldTasks is a handler whose tasks run until they are told to finish.
type heldTasks struct {
	running sync.Map // a channel that ends the task, by id
}

func (h *heldTasks) run(id int) {
	finished := make(chan struct{})
	h.running.Store(id, finished)
	<-finished
}

func (h *heldTasks) finish(id int) {
	finished, _ := h.running.LoadAndDelete(id)
	close(finished.(chan struct{}))
}

// ids returns those that are running, once the pool has started all that it will.
func (h *heldTasks) ids() (ids []int) {
	synctest.Wait()
	for id := range h.running.Range {
		ids = append(ids, id.(int))
	}
	slices.Sort(ids)
	return ids
}

func TestCoalesceRunsWhatAWorkqueueRuns(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand) {
		const steps = 400
		theirs := &controller{queue: workqueue.NewTyped[int](), workers: 1 + random.IntN(4), latest: map[int]int{}, running: map[int]int{}}
		defer theirs.queue.ShutDown()
		ours := new(heldTasks)
		p := must(newKeyedPool(keyedWork{do: ours.run, keyOf: coalescedKey}, theirs.workers, usual.queue,
			func(c *keyedPoolConfig) { c.Coalesce = true }))
		defer func() {
			p.ShutdownNow()
			for _, id := range ours.ids() {
				ours.finish(id)
			}
			check(p.Close())
		}()

		for step := 0; ; step++ {
			running, want := ours.ids(), slices.Sorted(maps.Values(theirs.running))
			if !slices.Equal(running, want) {
				t.Fatalf("after %d steps the pool runs %v, and the workqueue %v", step, running, want)
			}
			switch {
			case step < steps && (len(running) == 0 || random.IntN(5) < 3):
				id := step*coalescedKeys + random.IntN(coalescedKeys)
				theirs.add(id)
				check(p.Execute(id))
			case len(running) > 0:
				id := running[random.IntN(len(running))]
				theirs.finish(coalescedKey(id))
				ours.finish(id)
			default:
				return
			}
		}
	})
}
