//go:build scheduled

package templates

import "github.com/poolgen/poolgen/executor/queue/timers"

type queue = timers.Queue[Task]

func (p *Pool) initQueue() { p.queue.Init(p.x.Clock()) }
