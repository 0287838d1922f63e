package main

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	stream       = "JOBS"
	subject      = "jobs"
	consumerName = "replicas"

	// After maxDeliveries the server publishes an advisory and leaves the message
	// in the stream for an operator. A delivery that a stopping replica gives back
	// unrun counts too, so the limit is generous.
	maxDeliveries = 10
)

// setUp makes the stream and the consumer that all replicas share. The messages
// of a replica that dies are delivered again after ackWait.
func setUp(ctx context.Context, js jetstream.JetStream, ackWait time.Duration) (jetstream.Consumer, error) {
	_, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{Name: stream, Subjects: []string{subject}, Retention: jetstream.WorkQueuePolicy})
	if err != nil {
		return nil, err
	}
	return js.CreateOrUpdateConsumer(ctx, stream, jetstream.ConsumerConfig{Durable: consumerName, AckWait: ackWait, MaxDeliver: maxDeliveries})
}
