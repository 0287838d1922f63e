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
    # order: byDeadline  # a func(a, b T) int here; makes the queue a priority queue
    # conformance: true  # also writes a test that runs the harness on a twin of this pool
