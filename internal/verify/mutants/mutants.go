package main

const (
	ctl  = "internal/ctl/ctl.go"
	core = "executor/core/"
	tree = "templates/queue_tree.go"
	ring = "templates/queue_ring.go"
)

var mutants = []mutant{
	{"ctl: the count overflows into the state", ctl, "w.Workers() == MaxWorkers || ", ""},
	{"ctl: the state can go back", ctl, "legal = from < to", "legal = from != to"},
	{"ctl: tidying with workers left", ctl, " && w.Workers() == 0\n", "\n"},

	{"no look at the queue before parking", core + "worker.go", "x.unlockAndNotify(completed) // which",
		"if x.running() && !x.timed && x.ring != nil && x.blockedCount == 0 && x.drained == nil && completed == nil && x.workers() <= x.most {\n" +
			"x.revoke()\nx.mu.Unlock()\n} else {\nx.unlockAndNotify(completed)\n} // which"},
	{"look first, end the lease second", core + "settle.go", "p.revoke()\n\t\tp.wakeWorker(next)", "p.wakeWorker(next)\n\t\tp.revoke()"},
	{"credits while nobody searches", core + "settle.go", " && !p.wantsSearcher()", ""},
	{"credits outlive Shutdown", core + "shutdown.go", "x.revoke()\n\tfirst", "first"},
	{"credits outlive a smaller capacity", core + "pool.go", "p.freeze()\n\tp.settings", "p.settings"},
	{"one credit too many", core + "settle.go", "return p.room()", "return p.room() + 1"},
	{"the last worker expires over a task", core + "settle.go", "p.backlog() >= workers-p.busy-p.spawning", "p.backlog() > workers-p.busy-p.spawning"},
	{"a submitter blocks without closing the gate", core + "blocked.go", "p.freeze()\n\tfor need", "for need"},
	{"a surplus worker takes", core + "settle.go", "starved || p.workers() > p.most", "starved"},
	{"the coldest worker is woken", core + "settle.go", "p.idle.remove(p.idle.last)", "p.idle.remove(p.idle.first)"},
	{"a departing submitter keeps its wake-up", core + "blocked.go", "} else {\n\t\tx.admitting = false", "} else if woken {\n\t\tx.admitting = false"},
	{"a submitter gives up on a task that is in", core + "blocked.go", "return s.admitted, ", "return s.admitted && woken, "},
	{"a failed Spawn is not rolled back", core + "workers.go", "p.retire(w)\n\tif p.unattended()", "p.become(w, retired)\n\tif p.unattended()"},
	{"a worker being spawned is counted twice", core + "room.go", "usable-p.busy-p.reserved", "usable-p.busy"},
	{"no replacement after Goexit", core + "workers.go", "started == 0 && p.workers() < p.most", "started < 0"},
	{"termination does not wait for OnShutdown", core + "lifecycle.go", "p.holds > 0 || ", ""},
	{"a future completes before its worker is free", core + "run.go", "\tw.ended = false\n", "\tw.ended = false\n\tif x.timers == nil {\nw.Flush()\n}\n"},
	{"a taken tombstone stays counted", core + "worker.go", "\t\tx.tombstones--\n", ""},
	{"a task starts although its context has ended", core + "run.go", "!from.detached && job.parent.Err() != nil", "false"},
	{"a canceled task stays referenced", core + "job.go", "j.forgetTask()\n\tx.counts", "x.counts"},
	{"a group misses a cancellation", core + "group.go", "job.expireIfDue() //", "//"},
	{"Map sleeps without a last look", core + "stream.go", "!ready() && !b.parker", "!b.parker"},
	{"Map frees a slot before reading its result", core + "stream.go", "\t\tresult, err := job.cell.Result()\n", "s.giveBack(next + 1)\nresult, err := job.cell.Result()\n"},
	{"the mailbox opens after Shutdown", core + "rally.go", " || x.lease() <= 0", ""},
	{"the mailbox opens beside credits", core + "rally.go", "if x.revoke(); x.ring.Len()", "if x.ring.Len()"},
	{"a job joins a watch that has fired", core + "watch.go", "all.forget(w) // a job", "// a job"},
	{"a bundle ends with its first job", core + "watch.go", "len(b.jobs) > 0", "false"},
	{"a first note does not settle", core + "survey.go", "} else if first {", "} else if first && false {"},
	{"a survey's rival goes on too soon", core + "survey.go", "jobs := append(make(", "x.surveys.owed.Store(false)\njobs := append(make("},
	{"a submitter blocks with no survey", core + "survey.go", " || p.blockedCount > 0", ""},
	{"a searcher forgets a sleeper's survey", core + "survey.go", "\tif p.searching == 0 {", "if p.searching > 0 {\nplan.awaited = false\n} else {"},
	{"a survey's alarm outlives its pool", core + "survey.go", "State() >= ctl.Tidying", "State() > ctl.Terminated"},
	{"a survey starts another for each job", core + "survey.go", "plan.sent || ", ""},
	{"a bundle waits for its job to end", core + "run.go", "job.State().Leave()", ""},
	{"a submitter is admitted after its context has ended", core + "blocked.go", "!rt.Closed(s.abort)", "true"},
	{"an idle pool keeps its notes", core + "survey.go", "p.typed.pruneNotes()", ""},
	{"overdue timers in the intake lose their order", core + "clock.go", "min(c.last, c.horizon)", "c.last"},
	{"an idle pool keeps a context", core + "worker.go", "x.forgetCarrier()", ""},

	{"weak compare-and-swap: claim", core + "cursors.go", "return c.tail.CompareAndSwap(uint64(tail), uint64(tail+Cursor(n)*(step-1)))",
		"if c.Tail() != tail {\nreturn false\n}\nc.tail.Store(uint64(tail + Cursor(n)*(step-1)))\nreturn true"},
	{"weak compare-and-swap: take", core + "cursors.go", "return c.head.CompareAndSwap(uint64(head), uint64(head+step))",
		"if c.Head() != head {\nreturn false\n}\nc.head.Store(uint64(head + step))\nreturn true"},
	{"weak compare-and-swap: phase", "internal/cell/state.go", "if s.phase.CompareAndSwap(word, uint32(to)) {", "if s.phase.Store(uint32(to)); true {"},
	{"a waiter misses a completion", "internal/cell/state.go", "if s.Phase().Final() {\n\t\tx.closeDone()\n\t}\n\treturn x.done", "return x.done"},
	{"a new ring reuses the old positions", core + "cursors.go", "c.Tail().position() + step", "c.Head().position()"},

	{"the tag is stored before the task", ring, "if !j.Tracked() {\n\t\ts.task = task\n\t}\n\ts.tag.Store(at.Tag())", "s.tag.Store(at.Tag())\nif !j.Tracked() {\ns.task = task\n}"},
	{"a slot is given back before it is read", ring, "\tvar none Task\n", "\tvar none Task\nif !singleConsumer {\ns.tag.Store(0)\n}\n"},
	{"a copy does not wait for a claimed slot", ring, "for r.slots[i].tag.Load() != at.Tag() {", "for false {"},
	{"a submitter laps a stalled taker", ring, "singleConsumer || r.slots[i].tag.Load() == 0", "true"},
	{"eviction laps the single consumer", ring, "\t\tq.ends.Pin()\n", ""},
	{"priority ties lose their order", tree, "n.tasks[i-1]) < 0", "n.tasks[i-1]) <= 0"},
	{"a split leaves jobs their old place", tree, "} else if l.job != nil {", "} else if l.job != nil && l.job.State().Place == 0 {"},
	{"an ancestor keeps a task that has left", tree, "\t\tn.announce(i + 1)\n", ""},
	{"a newcomer overtakes a cascade", "templates/queue_wheel.go", "if i < q.cascading {", "if false {"},
	{"a timer ignores the wall clock", "templates/queue_wheel.go", "if !t.Early() {", "if true {"},
	{"an earlier timer leaves the alarm alone", core + "admit.go", " || due < x.creditFrom", " || due < x.creditFrom && (due == 0 || x.alarmAt == Never)"},
	{"the intake takes a timer that is before the alarm", core + "intake.go", "max(x.creditFrom, now.add(intakeLead))", "now.add(intakeLead)"},
	{"a worker fires past the intake", core + "clock.go", "t <= c.horizon && ", ""},
	{"the intake's credits are spent twice", core + "intake.go", "\t\t\tx.credits--\n", ""},
	{"Close leaves a series armed", core + "schedule.go", "x.periodic.Store(true)", ""},
}
