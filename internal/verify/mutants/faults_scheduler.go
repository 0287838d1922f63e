package main

// schedulerFaults are in the ctl word, the leases, the workers and the blocked submitters.
var schedulerFaults = []mutant{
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
}
