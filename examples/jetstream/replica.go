package main

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

//go:generate go tool poolgen

const (
	stream  = "JOBS"
	subject = "jobs"
	batch   = 8
)

// replica is one process's share of the work.
type replica struct {
	work func(ctx context.Context, data []byte) error
}

// process is the pool's handler. It acknowledges only after the run, so a
// replica that dies loses nothing, and work must be safe to repeat.
func (r *replica) process(ctx context.Context, msg jetstream.Msg) error {
	if err := r.work(ctx, msg.Data()); err != nil {
		return errors.Join(err, msg.Nak())
	}
	return msg.Ack()
}

// setUp makes the stream and the consumer that all replicas share. A message is
// delivered again after ackWait, which must exceed its time in a pool.
func setUp(ctx context.Context, js jetstream.JetStream, ackWait time.Duration) (jetstream.Consumer, error) {
	_, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{Name: stream, Subjects: []string{subject}, Retention: jetstream.WorkQueuePolicy})
	if err != nil {
		return nil, err
	}
	return js.CreateOrUpdateConsumer(ctx, stream, jetstream.ConsumerConfig{Durable: "replicas", AckWait: ackWait})
}

// run pulls messages until ctx ends. It then gives the pool some grace, and
// returns how many unrun messages it gave back to the stream.
func (r *replica) run(ctx context.Context, consumer jetstream.Consumer, grace time.Duration) (int, error) {
	pool, err := newWorkers(r)
	if err != nil {
		return 0, err
	}
	var unrun []jetstream.Msg
	for ctx.Err() == nil && err == nil {
		var fetched jetstream.MessageBatch
		if fetched, err = consumer.Fetch(batch, jetstream.FetchMaxWait(250*time.Millisecond)); err != nil {
			break
		}
		// A full pool blocks this loop, so the rest of the stream stays with the server for other replicas.
		for msg := range fetched.Messages() {
			if pool.ExecuteContext(ctx, msg) != nil {
				unrun = append(unrun, msg)
			}
		}
		err = fetched.Error()
	}

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	queued, _ := pool.Drain(deadline) // interrupted tasks give their own messages back
	unrun = append(unrun, queued...)
	for _, msg := range unrun {
		err = errors.Join(err, msg.Nak())
	}
	return len(unrun), errors.Join(err, pool.Close())
}
