//go:build key && !priority && !scheduled

package templates

import (
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
	"github.com/poolgen/poolgen/executor/queue/keyed"
)

type queue = keyed.Queue[Task, Key]

func (p *Pool) initQueue() { p.queue.Init(p.key, p.x.Clock()) }

// offer makes one try at queuing a task without the pool's lock.
func (p *Pool) offer(task Task) bool { return p.queue.Offer(task, nil, 0) }

// BusiestKeys returns up to n of the keys that have the most tasks, the busiest first.
func (p *Pool) BusiestKeys(n int) []executor.KeyLoad[Key] { return core.BusiestKeys(&p.x, &p.queue, n) }
