package core

import (
	"context"

	"github.com/poolgen/poolgen/executor/queue"
)

// shedder decides which submits cannot meet their deadlines.
type shedder struct{}

// configure is called for each new config, by Init or under the lock.
func (*shedder) configure(bool) {}

// deadlineOf returns the deadline by which to judge a Submit or a Do, or 0 if it is not to be judged. No lock is held.
func (*Executor[T, R]) deadlineOf(context.Context) queue.Instant { return 0 }

// isDoomed reports whether a task that has not been admitted would miss its deadline. The lock is held.
func (*Executor[T, R]) isDoomed(*queue.Entry[T], queue.Instant) bool { return false }

// noteBegun and noteRun enclose each call of the handler while the config sheds. No lock is held.
func (*Executor[T, R]) noteBegun(*Worker[T, R]) {}

func (*Executor[T, R]) noteRun(*Worker[T, R], queue.Instant) {}
