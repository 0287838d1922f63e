package main

// operationFaults are in what holds a pool up under overload, and what an operator sees and changes.
var operationFaults = []mutant{
	{"Resume: a waiter sleeps on", sched + "lifecycle.go", "close(s.resumed)", "", row("PAUSE-6/fixed")},
	{"Pause: it works after Shutdown", sched + "lifecycle.go", " && s.Accepts()", "", row("PAUSE-7/fixed")},

	{"max_wait: no alarm for the next task", core + "maxwait.go", "clock.AlarmBy(due)", "", row("WAIT-1/fixed")},
	{"max_wait: a submit on the lease escapes it", core + "flow.go", "config.MaxWait > 0", "false", row("WAIT-1/fixed")},

	{"shed: the queued tasks are not counted", core + "shed.go", "x.parts.Queue.Backlog().Len", "0", coreTest("TestShedAcceptsExactly")},
	{"shed: it cannot be turned off", core + "shed.go", "s.history.Store(nil)", "", coreTest("TestShedFollowsTheSwitch")},

	{"Running: the newest comes first", core + "timings.go", "a.Since.Compare(b.Since)", "b.Since.Compare(a.Since)", coreTest("TestRunningListsTheOldest")},
	{"Running: a task's end hides the older ones", core + "timings.go", "s.newest = own.older", "s.newest = nil", coreTest("TestRunningListsTheOldest")},

	{"Apply: a key that the pool lacks is ignored", core + "settings.go", "!isSet || shape.Has(f)", "!isSet || shape.Kind.Widest().Has(f)", row("SET-4/fixed")},
}
