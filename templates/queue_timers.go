//go:build scheduled

package templates

import "github.com/poolgen/poolgen/executor/queue/timers"

type queue = timers.Queue[Task]

func (p *Pool) initQueue() { p.queue.Init(p.x.Clock()) }

// getTask declines, because this queue must hear of each task's end. The core tells it, and takes the next task.
func (*Pool) getTask(*worker, *taker) bool { return false }
