package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/poolgen/poolgen/executor"
)

//go:generate go tool poolgen

type event struct {
	ID      int64  `json:"id"`
	Account string `json:"account"`
	Cents   int64  `json:"cents"`
}

func accountOf(e event) string { return e.Account }

// ledger sees to it that each event that its pool accepts is written, dead-lettered or handed back.
type ledger struct {
	store *store
	pool  *writers

	mu          sync.Mutex
	interrupted []event // these failed once the pool had stopped, and come before their accounts' queued events
	queued      []event // these were in the queue when a failure stopped the pool
	failure     error
}

func openLedger(path string, options ...func(*writersConfig)) (*ledger, error) {
	s, err := openStore(path)
	if err != nil {
		return nil, err
	}
	l := &ledger{store: s}
	l.pool, err = newWriters(s, append(options, func(c *writersConfig) { c.OnError = l.giveUp })...)
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return l, nil
}

// giveUp gets an event that the pool will not try again. Its account's next event waits until this returns.
func (l *ledger) giveUp(_ context.Context, e event, cause error) {
	var queued []event
	var failure error
	if l.pool.State() < executor.Stop { // after a stop there are no retries, so the fault may be another event's
		err := l.store.addDeadLetter(e, cause)
		if err == nil {
			return
		}
		// The account's later events must not be written ahead of one that is handed back.
		queued, failure = l.pool.ShutdownNow(), fmt.Errorf("recording that event %d failed: %w", e.ID, err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.interrupted, l.queued, l.failure = append(l.interrupted, e), append(l.queued, queued...), errors.Join(l.failure, failure)
}

// close goes on writing for at most the grace period, and returns the events that are left, each account's in order.
func (l *ledger) close(grace time.Duration) (left []event, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	unrun, _ := l.pool.Drain(ctx) // its error only says that the time ran out
	err = l.pool.Close()          // this waits for the transactions that have begun, and for giveUp
	return slices.Concat(l.interrupted, l.queued, unrun), errors.Join(err, l.failure, l.store.close())
}
