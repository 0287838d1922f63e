package core

// need is a set of limits on the room that a submitter can use.
type need int

const (
	anyRoom need = 0
	noSpawn need = 1 // it has tried to start a worker, so another is no answer
	notDue  need = 2 // the task is a timer, so an idle worker is no answer
	needs   need = 4
)

// placement is where the next task goes.
type placement int

const (
	inQueue placement = iota
	onNewWorker
	full
	closed
)

// place is the admission order. Its answer is exact only after a revoke.
func (p *pool) place(n need) placement {
	workers := p.workers()
	switch {
	case !p.running():
		return closed
	case n&notDue != 0 && p.timerRoom() <= 0:
		return full
	case workers == 0:
		return onNewWorker
	case n&noSpawn != 0 || workers >= p.most:
	case workers < p.core, p.startsBeforeQueueing() && p.queued() >= p.vacancies(), p.room() <= 0 && !p.lazy:
		return onNewWorker
	}
	if p.room() <= 0 {
		return full
	}
	return inQueue
}

func (p *pool) startsBeforeQueueing() bool { return p.eager() && !p.lazy }

// vacancies counts the workers that hold no task: idle, waking, starting or,
// in a lazy pool, not yet started.
func (p *pool) vacancies() int {
	usable := p.most
	if !p.lazy {
		usable = min(usable, p.workers())
	}
	return max(usable-p.busy-p.reserved, 0)
}

// room counts the tasks that could be queued now.
func (p *pool) room() int {
	if p.timers != nil {
		return max(p.timerRoom(), 0) + max(p.vacancies()-p.timers.Immediate(), 0)
	}
	return p.capacity + p.vacancies() - p.queued()
}

// timerRoom is what a scheduled pool's cap leaves. A task on its way to a free worker takes none.
func (p *pool) timerRoom() int {
	return p.capacity - p.queued() + min(p.vacancies(), p.timers.Immediate())
}
