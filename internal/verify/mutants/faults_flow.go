package main

// flowFaults are in keys, rates, retries, timeouts, batches and worker state.
var flowFaults = []mutant{
	{"keys: a task goes ahead of its key's others", keyed + "keyed.go", "n.noteInJob()\n\tk.tasks.PushBack(", "n.noteInJob()\nk.tasks.PushFront(", row("KEY-1/keyed")},
	{"keys: one keeps its turn", keyed + "key.go", "q.turns.PushBack(", "q.turns.PushFront(", row("KEY-3/keyed")},
	{"keys: a lower per_key does not bind", keyed + "key.go", "k.running >= q.flow.PerKey", "k.running == q.flow.PerKey", row("KEY-4/keyed")},
	{"keys: one task over per_key_queue", keyed + "ticket.go", ">= q.flow.PerKeyQueue", "> q.flow.PerKeyQueue", row("KEYQ-1/keyed")},
	{"keys: discard_oldest drops another key's task", keyed + "keyed.go", "oldest = t.key.tasks.First()", "", row("KEYQ-1/keyed")},
	{"keys: one is forgotten with its tokens spent", keyed + "memory.go", "!q.limit.Binds() || k.bucket.Full(q.limit) <= q.clock.Last()", "true", row("RATE-1/keyed")},
	{"keys: an idle pool never forgets them", keyed + "memory.go", "q.resting.Len() == 1", "false", flowTest("TestKeysThatPassThrough")},
	{"coalesce: the older task is kept", keyed + "keyed.go", "Task: newcomer.Task,", "Task: victim.Task,", row("COAL-2/keyed")},
	{"coalesce: a superseded task is retried", keyed + "keyed.go", "q.flow.Coalesce && k.tasks.Len() > 0", "false", row("COAL-4/eagerKeyRateRetry")},

	{"rate: a start in place spends no token", layers + "rate/rate.go", "q.Clock.Refresh()\n\t\tq.bucket.Spend(q.limit, q.Clock)", "", row("RATE-6/rated")},
	{"rate: a new one keeps the old debt", layers + "rate/rate.go", "q.bucket.Change(q.limit, limit, q.Clock.Refresh())", "", row("RATE-4/rated")},
	{"rate: a key's start spends no token", keyed + "keyed.go", "k.bucket.Spend(q.limit, q.clock)", "", row("RATE-12/keyed")},

	{"retry: one attempt too many", core + "attempts.go", "int(w.Retries)+1 >=", "int(w.Retries) >=", row("RETRY-2/retried")},
	{"retry: the backoff does not double", core + "attempts.go", "policy.Backoff << retries", "policy.Backoff", row("RETRY-3/retried")},
	{"retry: it goes behind its key's later tasks", keyed + "keyed.go", "later.serial < n.serial", "later.serial != n.serial", row("RETRY-8/eagerKeyRateRetry")},
	{"retry: Drain leaves one that is not due", layers + "retry/retry.go", "q.stopped = terms.Now", "", row("RETRY-11/retried")},

	{"timeout: its context outlasts the handler", core + "attempts.go", "w.timeout.Release()", "", row("TIMEOUT-5/fixed")},
	{"timeout: a batch has none", core + "batch.go", "x.config.Load().Timeout", "0", row("BATCH-19/batched")},

	{"batch: one task too many", layers + "batch/batch.go", "PopMore(into, q.size-1)", "PopMore(into, q.size)", row("BATCH-3/batched")},
	{"batch: the wait runs from the newest task", layers + "batch/batch.go", "e.At = q.Clock.Refresh()", "e.At = q.Clock.Refresh()\nq.oldest = e.At",
		flowTest("TestAgainstTheModel/^rankedBatchRetry$")},
	{"batch: each task gets the first result", core + "batch.go", "results[0], results[1:]", "results[0], results", row("BATCH-4/batched")},
	{"batch: too many results pass", core + "batch.go", "len(results) == given", "len(results) >= given", row("BATCH-7/batched")},
	{"batch: a retry takes company", core + "batch.go", "w.Retries == 0", "true", flowTest("TestAgainstTheModel/^rankedBatchRetry$")},
	{"batch: Permanent keeps it from being split", core + "attempts.go", " && !w.hadCompany", "", row("BATCH-12/elasticBatchRateRetry")},
	{"batch: a panic is retried", core + "run.go", "endBatch(nil, guard.Failure(recovered), panicked)", "endBatch(nil, guard.Failure(recovered), mayRetry)",
		row("RETRY-5/elasticBatchRateRetry")},

	{"state: a worker that leaves does not close it", core + "state.go", "state.Close != nil", "state.Close != nil && !w.record.Retired()", row("STATE-1/stateful")},
	{"state: the pool terminates before it is closed", core + "state.go", "x.sched.HoldTermination()", "", row("STATE-11/stateful")},
	{"state: it is kept after a panic", core + "worker.go", "if w.state != nil {\n\t\t\tw.closeState()", "if w.state != nil && retired {\nw.closeState()", row("STATE-4/stateful")},
	{"state: a failure's pause does not double", core + "state.go", "2*all.pause", "all.pause", row("STATE-5/stateful")},
	{"state: failures discard tasks beside a sound worker", core + "state.go", "all.open+all.opening == 0", "all.opening == 0", row("STATE-9/stateful")},
}
