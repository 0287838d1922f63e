# Each pool becomes <name>_gen.go in this package. To generate, add this line to
# a Go file and run go generate:
#
#   //go:generate go tool poolgen
pools:
  - name: Workers     # the Go type; NewWorkers makes one
    kind: fixed       # fixed, cached, single, scheduled or elastic
    handler: handle   # a function or Type.method here: func([context.Context,] T) [R] [error]
    workers: cpus     # a number or cpus; a size that is left out becomes a constructor parameter
    queue: 1024       # a capacity, 0 for hand-off, or unbounded
    when_full: block  # abort (the default), block, caller_runs, discard or discard_oldest
    shed: true        # refuses at once a task whose deadline cannot be met; cached and scheduled pools lack it

    # max_wait: 5s           # discards a task that has not started by then
    # timeout: 30s           # a deadline for each attempt, from its start
    # order: byDeadline      # a func(a, b T) int here; makes the queue a priority queue

    # key: accountOf         # a func(T) K here; tasks with one key start in order, and keys take turns
    # per_key: 1             # how many tasks of one key run at once
    # per_key_queue: 100     # how many can wait
    # per_key_rate: 10/s     # how often they may start
    # per_key_burst: 1       # how many starts a key can save up
    # coalesce: true         # a task replaces the waiting task of its key

    # rate: 50/s             # how often tasks may start; also 600/m or 1000/h
    # burst: 1               # how many starts the pool can save up
    # retry: {attempts: 3, backoff: 100ms, max_backoff: 30s}
    # batch: {size: 100, wait: 10ms}  # the handler becomes func([context.Context,] []T) [[]R] [error]
    # state: dial            # a func([context.Context]) S [error] here, called for each worker; the handler is a method of S

    # keep_alive: 60s        # how long a worker that may expire stays idle
    # core_timeout: true     # lets every worker expire
    # timings: true          # records histograms, and the running tasks
    # constructor: newPool   # another name for NewWorkers
    # conformance: true      # also writes a test that runs the harness on a twin of this pool

    # An elastic pool has these in place of workers, and a cached pool has only max:
    # core: 2
    # max: 16
    # admission: eager       # grows to max before it queues a task

    # Only a scheduled pool has these:
    # run_delayed_after_shutdown: true
    # continue_periodic_after_shutdown: false
    # catch_up: false
    # stop_on_error: false
