package main

import (
	"context"
	"errors"
	"log"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

//go:generate go tool poolgen

// pullWait is how long one request waits for a message, and the pause after one that fails.
const pullWait = 250 * time.Millisecond

// replica is one process's share of the work.
type replica struct {
	// work must be safe to repeat, since an acknowledgement can be lost. It must
	// also limit its own time, since its message stays here for as long as it runs.
	work func(ctx context.Context, data []byte) error
	// retryDelay follows the failure of a message's first delivery, and doubles with each later one.
	retryDelay time.Duration

	held heldMessages
}

// run pulls messages until ctx ends. It then gives the pool some grace, and
// returns how many unrun messages it gave back to the stream.
func (r *replica) run(ctx context.Context, consumer jetstream.Consumer, grace time.Duration) (int, error) {
	pool, err := newWorkers(r)
	if err != nil {
		return 0, err
	}

	// The reports outlast ctx, because jobs still run during the grace.
	reporting, stopReporting := context.WithCancel(context.WithoutCancel(ctx))
	var reporter sync.WaitGroup
	reporter.Go(func() { r.held.reportProgress(reporting, consumer.CachedInfo().Config.AckWait/3) })
	defer reporter.Wait()
	defer stopReporting()

	refused, pullErr := r.pull(ctx, consumer, pool)
	err = errors.Join(pullErr, r.giveBack(refused))

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	queued, _ := pool.Drain(deadline) // Interrupted jobs give their own messages back.
	err = errors.Join(err, r.giveBack(queued), pool.Close())
	return len(refused) + len(queued), err
}

// pull feeds the pool until ctx ends or no message can ever come again. It asks
// for one message at a time, so that a full pool leaves the rest with the server
// for other replicas, and none waits in a client's buffer without progress reports.
func (r *replica) pull(ctx context.Context, consumer jetstream.Consumer, pool *workers) (refused []jetstream.Msg, err error) {
	for ctx.Err() == nil {
		msg, err := consumer.Next(jetstream.FetchMaxWait(pullWait))
		switch {
		case err == nil:
			r.held.add(msg)
			err = pool.ExecuteContext(ctx, msg)
			if err != nil {
				return []jetstream.Msg{msg}, nil // Only the end of ctx makes this pool refuse.
			}
		case errors.Is(err, nats.ErrTimeout):
			// The stream is empty, or the connection is waiting for its server.
		case errors.Is(err, nats.ErrConnectionClosed), errors.Is(err, jetstream.ErrConsumerDeleted):
			return nil, err
		default:
			// A restart or a change of leader fails requests for a while.
			log.Printf("pulling a message, and trying again: %v", err)
			time.Sleep(pullWait)
		}
	}
	return nil, nil
}

// giveBack returns unrun messages to the stream, for another replica to take at once.
func (r *replica) giveBack(unrun []jetstream.Msg) (err error) {
	for _, msg := range unrun {
		r.held.remove(msg)
		err = errors.Join(err, msg.Nak())
	}
	return err
}

// process is the pool's handler. It acknowledges only after the run, so a replica that dies loses nothing.
func (r *replica) process(ctx context.Context, msg jetstream.Msg) error {
	err := r.workAndRelease(ctx, msg)
	switch {
	case err == nil:
		return msg.Ack()
	case ctx.Err() != nil:
		// The replica is stopping, which is no reason for the job to wait.
		return errors.Join(err, msg.Nak())
	default:
		return errors.Join(err, r.retryLater(msg))
	}
}

// workAndRelease ends the progress reports even if the job panics, so that its message comes back after AckWait.
func (r *replica) workAndRelease(ctx context.Context, msg jetstream.Msg) error {
	defer r.held.remove(msg)
	return r.work(ctx, msg.Data())
}

// retryLater sets the delay itself, because the consumer's BackOff does not apply to a plain Nak.
func (r *replica) retryLater(msg jetstream.Msg) error {
	metadata, err := msg.Metadata()
	if err != nil {
		return err
	}
	return msg.NakWithDelay(r.retryDelay << (metadata.NumDelivered - 1))
}
