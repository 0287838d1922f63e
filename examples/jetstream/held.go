package main

import (
	"context"
	"errors"
	"log"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// heldMessages are those that a replica has received and not yet answered. The
// server's AckWait runs from the delivery, whether the message is then running,
// queued or waiting for room, so all of them need progress reports.
type heldMessages struct {
	mu       sync.Mutex
	messages map[jetstream.Msg]struct{}
}

func (h *heldMessages) add(msg jetstream.Msg) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.messages == nil {
		h.messages = map[jetstream.Msg]struct{}{}
	}
	h.messages[msg] = struct{}{}
}

// remove must come before the message's answer, because a later progress report
// would replace the delay of a NakWithDelay.
func (h *heldMessages) remove(msg jetstream.Msg) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.messages, msg)
}

// reportProgress restarts every held message's AckWait at each interval, until ctx ends.
func (h *heldMessages) reportProgress(ctx context.Context, interval time.Duration) {
	ticks := time.Tick(interval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		var err error
		h.mu.Lock()
		for msg := range h.messages {
			err = errors.Join(err, msg.InProgress())
		}
		h.mu.Unlock()
		if err != nil {
			log.Printf("reporting progress: %v", err)
		}
	}
}
