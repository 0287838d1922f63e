package main

import "slices"

const (
	ctl       = "internal/ctl/ctl.go"
	sched     = "internal/sched/"
	cell      = "internal/cell/"
	ctxwatch  = "internal/ctxwatch/"
	core      = "executor/core/"
	ring      = "executor/queue/ring/"
	ordered   = "executor/queue/ordered/"
	timers    = "executor/queue/timers/"
	keyed     = "executor/queue/keyed/"
	layers    = "executor/queue/"
	templates = "templates/"
)

var mutants = slices.Concat(schedulerFaults, queueFaults, callFaults, flowFaults, operationFaults)
