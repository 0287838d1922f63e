package main

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// patience bounds each wait, so that a fault fails its test instead of hanging it.
	patience     = 30 * time.Second
	pollInterval = 10 * time.Millisecond
)

// broker is a real server on loopback, with a connection to it and the replicas' consumer.
type broker struct {
	t        *testing.T
	dir      string
	server   *server.Server
	js       jetstream.JetStream
	consumer jetstream.Consumer
}

func newBroker(t *testing.T) *broker {
	t.Helper()
	b := &broker{t: t, dir: t.TempDir()}
	var err error
	b.server, err = startServer(b.dir, server.RANDOM_PORT)
	require.NoError(t, err)
	t.Cleanup(b.stopServer)
	b.js, b.consumer, err = connect(t.Context(), b.server.ClientURL(), ackWait)
	require.NoError(t, err)
	t.Cleanup(b.js.Conn().Close)
	return b
}

func (b *broker) stopServer() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// restart replaces the server with one on the same port and store, and waits for the connection to find it.
func (b *broker) restart() {
	b.t.Helper()
	port := b.server.Addr().(*net.TCPAddr).Port
	reconnected := b.js.Conn().StatusChanged(nats.CONNECTED)
	b.stopServer()
	restarted, err := startServer(b.dir, port)
	require.NoError(b.t, err)
	b.server = restarted
	select {
	case <-reconnected:
	case <-time.After(patience):
		b.t.Fatal("the connection did not come back")
	}
}

// start runs a replica. Calling stop ends it with no grace, and returns how many unrun messages it gave back.
func (b *broker) start(r *replica) (stop func() int) {
	ctx, cancel := context.WithCancel(b.t.Context())
	var givenBack int
	ended := make(chan error, 1)
	go func() {
		var err error
		givenBack, err = r.run(ctx, b.consumer, 0)
		ended <- err
	}()
	return func() int {
		b.t.Helper()
		cancel()
		assert.NoError(b.t, <-ended)
		return givenBack
	}
}

// stored returns the number of messages in the stream, which drops each one that is acknowledged.
func (b *broker) stored() uint64 {
	b.t.Helper()
	s, err := b.js.Stream(b.t.Context(), stream)
	require.NoError(b.t, err)
	return s.CachedInfo().State.Msgs
}

func (b *broker) awaitEmptyStream() {
	b.t.Helper()
	b.await(func() bool { return b.stored() == 0 })
}

func (b *broker) awaitUnacknowledged(n int) {
	b.t.Helper()
	b.awaitConsumer(func(info *jetstream.ConsumerInfo) bool { return info.NumAckPending >= n })
}

func (b *broker) awaitConsumer(reached func(*jetstream.ConsumerInfo) bool) {
	b.t.Helper()
	b.await(func() bool {
		consumer, err := b.js.Consumer(b.t.Context(), stream, consumerName)
		require.NoError(b.t, err)
		return reached(consumer.CachedInfo())
	})
}

// await polls, because the server announces none of these states. Unlike
// require.Eventually, it calls reached on the test's goroutine, where require may be used.
func (b *broker) await(reached func() bool) {
	b.t.Helper()
	deadline, polls := time.Now().Add(patience), time.Tick(pollInterval)
	for !reached() {
		require.True(b.t, (<-polls).Before(deadline), "the server did not reach the awaited state")
	}
}
