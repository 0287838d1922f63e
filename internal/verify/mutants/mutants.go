package main

const (
	ctl       = "internal/ctl/ctl.go"
	sched     = "internal/sched/"
	cell      = "internal/cell/"
	ctxwatch  = "internal/ctxwatch/"
	core      = "executor/core/"
	ring      = "executor/queue/ring/"
	ordered   = "executor/queue/ordered/"
	timers    = "executor/queue/timers/"
	templates = "templates/"
)

var (
	ringTest    = queueTest("TestTheRing")
	orderedTest = queueTest("TestTheOrderedQueue")
	timersTest  = queueTest("TestTheTimerQueue")
)

var mutants = []mutant{
	{"ctl: the count overflows into the state", ctl, "w.Workers() == MaxWorkers || ", "", ctlTests},
	{"ctl: the state can go back", ctl, "legal = from < to", "legal = from != to", ctlTests},
	{"ctl: tidying with workers left", ctl, " && w.Workers() == 0\n", "\n", ctlTests},

	{"lease: look first, end it second", sched + "settle.go", "s.RevokeSubmits()\n\treturn s.queue.Backlog()",
		"defer s.RevokeSubmits()\nreturn s.queue.Backlog()", scenario("submit-going-idle/fixed")},
	{"lease: granted while nobody searches", sched + "settle.go", "lease.Ready, lease.From = 0, ", "lease.From = ", schedTests},
	{"lease: outlives Shutdown", sched + "settle.go", "s.Accepts() && s.blocked.count() == 0", "s.blocked.count() == 0", schedTests},
	{"lease: outlives a smaller capacity", sched + "scheduler.go", "s.revokeAll()", "", schedTests},
	{"lease: one task too many", sched + "settle.go", "s.lessee.Grant(lease)", "lease.Ready += min(lease.Ready, 1)\ns.lessee.Grant(lease)", schedTests},
	{"lease: takes pass a blocked submitter", sched + "settle.go", "s.MayTake() && s.blocked.count() == 0", "s.MayTake()", schedTests},
	{"lease: covers a timer before the alarm", sched + "settle.go", "0, s.clock.alarm.at", "0, 0", schedTests},

	{"workers: no look at the queue before sleeping", sched + "idle.go", "s.Unlock() // which looks",
		"if s.Accepts() {\ns.revokeSubmits()\ns.mu.Unlock()\n} else {\ns.Unlock()\n} //", schedTests},
	{"workers: the last expires over a task", sched + "idle.go", "queued >= s.count()", "queued > s.count()", schedTests},
	{"workers: a surplus one takes", sched + "workers.go", " && word.Workers() <= s.limits.Max", "", schedTests},
	{"workers: the longest idle is woken", sched + "idle.go", "s.idle.Last()", "s.idle.First()", schedTests},
	{"workers: a failed Spawn is not rolled back", sched + "workers.go", "s.retire(w)\n\t\t\tif", "s.setState(w, retired)\nif", schedTests},
	{"workers: one being spawned is counted twice", sched + "admission.go", "-s.reserved", "", scenario("last-worker-Spawn/cached")},
	{"workers: no replacement after Goexit", sched + "workers.go", "return started == 0 &&", "return started < 0 &&", conformance},
	{"workers: one that has lingered sleeps without a look", sched + "idle.go", "s.linger(w)\n", "s.linger(w)\ns.mu.Unlock()\nw.parker.Park(nil)\n",
		scenario("lingering-submit/fixed")},
	{"workers: a skipped task stays counted", core + "run.go", "x.sched.Skipped()", "", scenario("Stop-start/fixed")},
	{"alarm: an earlier timer leaves it alone", sched + "clock.go", "t >= a.at", "a.at != Never", schedTests},
	{"termination: does not wait for hooks", sched + "lifecycle.go", "s.terminationHolds > 0 || ", "", schedTests},

	{"blocked: the last comes first", sched + "blocked.go", "own.PushBack(", "own.PushFront(", schedTests},
	{"blocked: a ready submitter passes a delayed one", sched + "blocked.go", "second.arrival < first.arrival", "false", schedTests},
	{"blocked: one that leaves keeps its wake-up", sched + "blocked.go", "s.blocked.calling = false", "s.blocked.calling = !woken", scenario("blocked-context/fixed")},
	{"blocked: one gives up on a task that is in", sched + "blocked.go", "return Admitted", "if !woken {\ns.Lock()\nreturn Aborted\n}\nreturn Admitted",
		scenario("blocked-context/fixed")},
	{"blocked: admitted after its context has ended", sched + "blocked.go", "rt.Closed(sub.abort)", "false", poolTest("TestABlockedSubmitterWhose")},
	{"blocked: one spins on a failing Spawn", sched + "blocked.go", ", triedSpawn: r.SpawnErr != nil", "", poolTest("TestABlockedSubmitterDoesNotSpin")},

	{"ring: a weak compare-and-swap to claim", ring + "ends.go", "e.tail.CompareAndSwap(uint64(tail), ",
		"e.Tail() == tail && func(next uint64) bool { e.tail.Store(next); return true }(", scenario("last-slot/fixed")},
	{"ring: a weak compare-and-swap to take", ring + "ends.go", "e.head.CompareAndSwap(uint64(head), ",
		"e.Head() == head && func(next uint64) bool { e.head.Store(next); return true }(", scenario("two-takers/fixed")},
	{"ring: the tag is stored before the task", ring + "segment.go", "slot.task = task", "defer func() { slot.task = task }()", scenario("segment-end/fixed")},
	{"ring: a slot is left before it is read", templates + "take_ring.go", "hasExtras := segment.Empty(head, &w.Entry)",
		"t.Emptied(segment)\nt.Leave()\nhasExtras := segment.Empty(head, &w.Entry)", scenario("segment-reused-stalled-taker/fixed")},
	{"ring: a stalled taker's segment is used again", ring + "ring.go", " || !s.isLeft()", "", scenario("segment-reused-stalled-taker/fixed")},
	{"ring: a taker reports its slots twice", ring + "segment.go", "t.emptied = 0", "", queueTest("TestASegment")},
	{"ring: a taker reports to the wrong segment", ring + "segment.go", "t.Leave()\n\t\t*t = Taker[T]{segment: s}", "t.segment = s", queueTest("TestASegment")},
	{"ring: a segment used again keeps its count", ring + "ring.go", "s.emptied.Store(0)", "", queueTest("TestASegment")},
	{"ring: a stale tag passes for a task", ring + "segment.go", "tag.Load()&^(hasJob|hasTime) == uint64(head.position())|filled", "tag.Load()&filled != 0", queueTest("TestASegment")},
	{"ring: Unlink leaves a hole at the head", ring + "remove.go", "at.Index() == head.Index() && q.Advance(head)", "false", scenario("Unlink-at-head-take/fixed")},
	{"ring: a segment used again keeps its positions", ring + "remove.go", "s.base == 0 || job.Index-s.base.lowPosition() >= span", "s.base == 0", ringTest},
	{"ring: a merge slips past a Walk", ring + "remove.go", " && s.next != q.walkNext", "", ringTest},
	{"ring: a Walk resumes in a segment that has left", ring + "ring.go", "q.walkNext == s", "false", ringTest},

	{"ordered: ties lose their order", templates + "queue_ordered.go", "sorted[i-1]) < 0", "sorted[i-1]) <= 0", conformance},
	{"ordered: a split leaves jobs their old place", ordered + "node.go", "l.job.Tracked()", "l.job.Tracked() && l.job.Node == nil", orderedTest},
	{"ordered: an ancestor keeps a task that has left", ordered + "node.go", "n.updateAncestors(i + 1)", "", poolTest("TestADeepPriorityQueue")},
	{"ordered: a merge slips past a Walk", ordered + "node.go", " || right == q.walkNext", "", orderedTest},

	{"timers: a newcomer overtakes a cascade", timers + "wheel.go", "max(w.bucketOf(due), w.cascading)", "w.bucketOf(due)", scenario("cascade-newcomer/scheduled")},
	{"timers: a cascade slips past a Walk", timers + "wheel.go", "i := len(w.buckets) - 1; i >= 0; i--", "i := range w.buckets", scenario("Remove-pause-cascade/scheduled")},
	{"timers: a merge slips past a Walk", timers + "wheel.go", " && k.next != w.walkNext", "", timersTest},
	{"timers: a Reschedule slips past a Walk", timers + "queue.go", "q.walking = true", "", scenario("Remove-pause-Reschedule/scheduled")},
	{"timers: the horizon keeps the clock from being read", timers + "queue.go", "q.clock.Reached(t) && t <= q.horizon", "t <= q.horizon && q.clock.Reached(t)",
		poolTest("TestAReadyTaskRuns")},
	{"timers: an overdue wall time counts from now", timers + "queue.go", "after(now, timer.Task.Sub(wall))", "now.Add(timer.Task.Sub(wall))",
		scenario("overdue-timers-Shutdown/scheduled")},
	{"timers: the wall clock is ignored", timers + "queue.go", "due <= now && ", "", scenario("wall-clock-steps-back/scheduled")},
	{"timers: overdue ones in the intake lose their order", timers + "queue.go", "min(q.clock.Last(), q.horizon)", "q.clock.Last()", poolTest("TestOverdueTimers")},
	{"timers: a worker fires past the intake", timers + "queue.go", " && t <= q.horizon", "", scenario("intake-order/scheduled")},
	{"timers: the intake takes more than its lease", timers + "intake.go", "min(lease.Delayed, sizes.Intake)", "sizes.Intake", scenario("intake-cap/scheduled")},
	{"timers: Close leaves a series armed", timers + "queue.go", "q.series > 0", "false", scenario("series-Shutdown/scheduled")},

	{"contexts: a task starts although its own has ended", core + "run.go", "if !kind.Detached() && job.Parent.Err() != nil", "if false", scenario("context-start/fixed")},
	{"contexts: a first note does not settle", ctxwatch + "notes.go", "return first", "return false", poolTest("TestWhoeverLooks")},
	{"contexts: a flush's rival goes on too soon", ctxwatch + "notes.go", "jobs := slices.Clone(", "w.pending.Store(false)\njobs := slices.Clone(",
		scenario("expiry-Stats-submit/fixed")},
	{"contexts: a submitter blocks with no flush", sched + "contexts.go", "s.blocked.count()+", "", scenario("expiry-wakes-submitter/fixed")},
	{"contexts: a searcher forgets a sleeper's flush", sched + "contexts.go", "due := ", "c.awaited = c.awaited && settled\ndue := ", scenario("expiry-closes-Done/fixed")},
	{"contexts: the alarm outlives its pool", sched + "contexts.go", ">= ctl.Tidying", "> ctl.Terminated", scenario("watch-Shutdown/fixed")},
	{"contexts: a flush starts another for each job", sched + "contexts.go", "c.flushing || ", "", poolTest("TestASleeperCosts")},
	{"contexts: an idle pool keeps its notes", sched + "contexts.go", "c.watcher.Prune()", "", poolTest("TestATaskThatStartsSoon")},
	{"contexts: a watch ends with its first job", ctxwatch + "watches.go", " && w.first == w.last", "", scenario("watch-joins/fixed")},
	{"contexts: a watch is stopped before it can be", ctxwatch + "watches.go", " && stop != nil", "", watchTests},
	{"contexts: an idle pool keeps a submitter's", core + "run.go", "\t\tx.forgetValues(job)\n\tcase", "\tcase", poolTest("TestAnIdlePoolKeepsNo")},
	{"contexts: a return cancels the subtasks", cell + "finish.go", "x.subtasks.Load().Close()", "j.subtaskScope().Cancel(taskctx.ErrReturned)", scenario("subtask-return/fixed")},
	{"contexts: Cancel misses the subtasks", cell + "context.go", "default:\n\t\tj.subtaskScope().Cancel(cause)", "default:", scenario("subtask-Cancel/fixed")},

	{"futures: complete before the worker is free", core + "run.go", "job.EndContext()", "job.EndContext()\njob.End(cell.Running, w.outcome)", scenario("submit-after-Get/fixed")},
	{"futures: a weak compare-and-swap of the phase", cell + "job.go", "j.word.CompareAndSwap(word, word&^",
		"func(next uint32) bool { j.word.Store(next); return true }(word&^", scenario("Cancel-start-completion/fixed")},
	{"futures: Done misses a completion", cell + "wait.go", "if j.Phase().Final() {\n\t\tx.closeDone()", "if false {\nx.closeDone()", scenario("Done-completion/fixed")},
	{"futures: Get sleeps without a last look", cell + "wait.go", "sleeps := !j.Phase().Final() && ", "sleeps := ", scenario("two-Gets/fixed")},
	{"futures: the extra drops the sleeper", cell + "job.go", "x.sleeper.Store(attached)", "", scenario("Get-Done/fixed")},
	{"futures: the extra overwrites a new sleeper", cell + "job.go", "j.attached.CompareAndSwap(attached, &x.head)", "j.attached.Store(&x.head)", scenario("Get-Done/fixed")},
	{"futures: Wake misses a sleeper in the extra", cell + "wait.go", "sleeper = sleeper.extra.sleeper.Load()", "return", scenario("Get-OnDone/fixed")},
	{"futures: a sleeper that has moved cannot leave", cell + "wait.go", "!j.swapSleeper(sleeper, nil) {", "!j.attached.CompareAndSwap(sleeper, nil) {",
		scenario("aborted-Get-Done/fixed")},
	{"futures: OnDone misses a completion", cell + "future.go", "j.Phase().Final() { // Notify may", "false { //", scenario("OnDone-completion/fixed")},
	{"futures: Close does not wait for OnDone", cell + "future.go", "pool.DelayTermination()", "func() {}", scenario("OnDone-Close/fixed")},
	{"futures: a canceled task stays referenced", core + "futures.go", "job.Node, x.scratch = nil, queue.Entry[T]{}", "job.Node = nil", poolTest("TestNoReferenceTo")},

	{"Do: passes a queued task", sched + "loans.go", "b.Ready > 0 || ", "", schedTests},
	{"Do: runs after Shutdown", sched + "loans.go", "s.Accepts() && s.MayTake()", "s.MayTake()", schedTests},
	{"Do: returns while its handler runs", core + "submit.go", "job.Wait(nil)", "", scenario("Do-context-start/fixed")},
	{"lifecycle: a worker that skips a task passes for idle", sched + "lifecycle.go", "s.Running()+s.skipping == 0", "s.Running() == 0", scenario("WaitIdle-Stats/fixed")},
	{"loans: an offer outlives a queued task", sched + "settle.go", "if s.offered.Len() > 0 {", "if s.offered.Len() > 0 && !s.mayLend() {", schedTests},
	{"loans: a place is offered over a queued task", sched + "loans.go", " && s.Backlog().Len == 0", "", scenario("offer-Do-Execute/fixed")},
	{"loans: an offer outlives Shutdown", sched + "lifecycle.go", "Shutdown() bool {\n\ts.SetPaused(false)",
		"Shutdown() bool {\nif s.paused() {\ns.SetPaused(false)\n}", schedTests},
	{"loans: an offer outlives a pause", sched + "lifecycle.go", "s.revokeAll()", "if !paused || s.offered.Len() == 0 {\ns.revokeAll()\n}", scenario("offer-Do-Pause/fixed")},
	{"loans: submitters have a lease beside an offer", sched + "settle.go", "s.needsWaking() && s.offered.Len() == 0 ||",
		"s.offered.Len() > 0 && s.lessee != nil && func() bool { s.lessee.Grant(Lease{Ready: 1}); return false }() || s.needsWaking() && s.offered.Len() == 0 ||", schedTests},
	{"loans: a recall loses its count", sched + "loans.go", "s.Counts.Accepted += word / oneLoan", "", scenario("offer-Do-Stats/fixed")},
	{"loans: a recall loses its borrower", sched + "loans.go", "if word&onLoan != 0 {", "if false {", scenario("offer-Do-Do/fixed")},
	{"loans: a weak swap to recall", sched + "loans.go", "word := w.loan.word.Swap(0)", "word := w.loan.word.Load()\nw.loan.word.Store(0)", scenario("offer-Do-Execute/fixed")},
	{"loans: a weak compare-and-swap to give back", sched + "loans.go", "return w.loan.word.CompareAndSwap(word, word-onLoan+onOffer)",
		"w.loan.word.Store(word - onLoan + onOffer)\nreturn true", scenario("offer-Do-Shutdown/fixed")},
	{"loans: a place on offer never expires", sched + "loans.go", "s.clock.AlarmBy(w.loan.returnedAt.Add(s.limits.KeepAlive))", "", schedTests},
	{"loans: keep-alive runs from the offer", sched + "loans.go", "w.loan.returnedAt = s.clock.Read()", "", schedTests},
	{"loans: a failure is not counted", core + "inplace.go", " && !w.failed", "", scenario("offer-failing-Do-Stats/fixed")},
	{"Join: runs a task that a worker has taken", core + "inplace.go", "!job.Pin() || !x.queue.Unlink(job, &x.scratch)",
		"!job.Pin() || !x.queue.Unlink(job, &x.scratch) && job == nil", scenario("Join-take/fixed")},
	{"Remove: a second one unlinks the task again", core + "futures.go", "job.Node = nil // or a second", "// ", scenario("two-Removes/fixed")},
	{"Remove: takes a job that a stream has used again", core + "bulk.go", "e.Job.Pin() //", "//", scenario("Remove-stream-reuses-job/fixed")},
	{"Remove: OnTerminated runs inside its walk", core + "bulk.go", "defer (*futures[T, R])(x).DelayTermination()()\n\tx.walking.Lock()\n\tdefer x.walking.Unlock()",
		"x.walking.Lock()\ndefer x.walking.Unlock()\ndefer (*futures[T, R])(x).DelayTermination()()", scenario("Remove-OnTerminated-Remove/fixed")},
	{"Pause: workers go on taking", sched + "workers.go", "!s.paused() && word", "word", schedTests},
	{"Pause: Join runs its task", core + "inplace.go", "resumed != nil; ", "false; ", scenario("Resume-Join/fixed")},
	{"Fork: Go does not wake Wait", core + "group.go", "g.whole.Wake()", "", scenario("Fork-Wait-asleep-Go/fixed")},
	{"Group: a late Go misses a cancellation", core + "group.go", "job.ExpireIfDue()", "", scenario("Group-canceled-late-Go/fixed")},
	{"SetLimit: one task too many", core + "grouplimit.go", "submitted < limit.most", "submitted <= limit.most", scenario("SetLimit-Go/fixed")},

	{"streams: a wait without a last look", core + "progress.go", "p.count.Load() < n && !", "!", scenario("Map/fixed")},
	{"streams: a slot is freed before it is read", core + "stream.go", "c := layout.Cell[V](job)", "s.consumed.set(next + 1)\nc := layout.Cell[V](job)", scenario("Map/fixed")},
	{"streams: leaving does not wait for handlers", core + "stream.go", "s.whole.Wait(nil)", "", scenario("MapUnordered-break/fixed")},
	{"streams: Pipe goes on after an error", core + "stream.go", "err != nil && s.style == untilFailure", "false", scenario("Pipe-task-fails/fixed")},
}
