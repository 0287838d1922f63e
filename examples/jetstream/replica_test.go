package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	jobs    = 200
	ackWait = 2 * time.Second

	poolWorkers = 4
	// mostHeld counts a message for each worker and each place in the queue, and one that waits for room.
	mostHeld = poolWorkers + 8 + 1
)

// runLog records when each job ran.
type runLog struct {
	mu    sync.Mutex
	times map[string][]time.Time
}

func (l *runLog) add(_ context.Context, job []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.times == nil {
		l.times = map[string][]time.Time{}
	}
	l.times[string(job)] = append(l.times[string(job)], time.Now())
	return nil
}

func (l *runLog) byJob() map[string][]time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.times)
}

func stuck(started func()) *replica {
	return &replica{work: func(ctx context.Context, _ []byte) error {
		started()
		<-ctx.Done()
		return ctx.Err()
	}}
}

// With DOOMED_REPLICA set, the test binary is a replica that takes messages and never finishes one.
func TestMain(m *testing.M) {
	if url := os.Getenv("DOOMED_REPLICA"); url != "" {
		_, consumer, err := connect(context.Background(), url, ackWait)
		if err == nil {
			_, err = stuck(func() { fmt.Println("started") }).run(context.Background(), consumer, 0)
		}
		log.Fatal(err)
	}
	m.Run()
}

func TestNoMessageIsLostToADrainOrAKill(t *testing.T) {
	b := newBroker(t)
	require.NoError(t, publish(t.Context(), b.js, jobs))

	// One replica is drained with every worker busy and more messages waiting.
	var running atomic.Int32
	drain := b.start(stuck(func() { running.Add(1) }))
	b.await(func() bool { return running.Load() == poolWorkers })
	b.awaitUnacknowledged(mostHeld)
	assert.Equal(t, mostHeld-poolWorkers, drain())

	// Another is killed in mid-run.
	doomed := exec.CommandContext(t.Context(), os.Args[0])
	doomed.Env = append(os.Environ(), "DOOMED_REPLICA="+b.server.ClientURL())
	output, err := doomed.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, doomed.Start())
	require.True(t, bufio.NewScanner(output).Scan())
	require.NoError(t, doomed.Process.Kill())
	require.Error(t, doomed.Wait())

	// The third does every job.
	runs := new(runLog)
	stop := b.start(&replica{work: runs.add})
	b.awaitEmptyStream()
	stop()
	assert.Len(t, runs.byJob(), jobs)
}

func TestAFailingMessageIsRetriedLaterEachTimeAndThenLeftInTheStream(t *testing.T) {
	const retryDelay = 2 * time.Millisecond
	b := newBroker(t)
	advisories, err := b.js.Conn().SubscribeSync(server.JSAdvisoryConsumerMaxDeliveryExceedPre + ".>")
	require.NoError(t, err)
	require.NoError(t, publish(t.Context(), b.js, 1))

	runs := new(runLog)
	stop := b.start(&replica{retryDelay: retryDelay, work: func(ctx context.Context, data []byte) error {
		return errors.Join(runs.add(ctx, data), errors.New("this job always fails"))
	}})
	_, err = advisories.NextMsg(patience)
	stop()
	require.NoError(t, err, "the server never gave up")

	times := runs.byJob()["0"]
	require.Len(t, times, maxDeliveries)
	for i := range len(times) - 1 {
		assert.GreaterOrEqual(t, times[i+1].Sub(times[i]), retryDelay<<i)
	}
	assert.EqualValues(t, 1, b.stored())
}

func TestAMessageWhoseJobPanicsComesBack(t *testing.T) {
	b := newBroker(t)
	require.NoError(t, publish(t.Context(), b.js, 1))
	var runs atomic.Int32
	stop := b.start(&replica{work: func(context.Context, []byte) error {
		run := runs.Add(1)
		if run == 1 {
			panic("the first run panics")
		}
		return nil
	}})
	b.awaitEmptyStream()
	stop()
	assert.EqualValues(t, 2, runs.Load())
}

func TestAReplicaOutlivesAServerRestart(t *testing.T) {
	for name, jobsBefore := range map[string]int{"while it waits for a message": 0, "while its pool is full": 2 * mostHeld} {
		t.Run(name, func(t *testing.T) {
			b := newBroker(t)
			require.NoError(t, publish(t.Context(), b.js, jobsBefore))
			runs, restarted := new(runLog), make(chan struct{})
			stop := b.start(&replica{work: func(ctx context.Context, data []byte) error {
				<-restarted
				return runs.add(ctx, data)
			}})
			b.awaitConsumer(func(info *jetstream.ConsumerInfo) bool { return info.NumWaiting > 0 || info.NumAckPending >= mostHeld })

			b.restart()
			close(restarted)
			_, err := b.js.Publish(t.Context(), subject, []byte("after the restart"))
			require.NoError(t, err)
			b.awaitEmptyStream()
			stop()
			assert.Len(t, runs.byJob(), jobsBefore+1)
		})
	}
}

func TestAClosedConnectionEndsAReplica(t *testing.T) {
	b := newBroker(t)
	b.js.Conn().Close()
	_, err := new(replica).run(t.Context(), b.consumer, 0)
	assert.ErrorIs(t, err, nats.ErrConnectionClosed)
}

// Each job lasts until the same instant, well past AckWait. Until then the
// messages are running, queued, or waiting for room in the pool.
func TestAMessageHeldBeyondAckWaitRunsOnce(t *testing.T) {
	const jobs = 2 * mostHeld
	b := newBroker(t)
	require.NoError(t, publish(t.Context(), b.js, jobs))
	slow, cancel := context.WithTimeout(t.Context(), 2*ackWait)
	defer cancel()

	runs := new(runLog)
	stop := b.start(&replica{work: func(ctx context.Context, data []byte) error {
		<-slow.Done()
		return runs.add(ctx, data)
	}})
	b.awaitUnacknowledged(mostHeld)
	// A second replica takes the other jobs, and any that the server delivers again.
	stopOther := b.start(&replica{work: runs.add})
	b.awaitEmptyStream()
	<-slow.Done()
	stop()
	stopOther()

	assert.Len(t, runs.byJob(), jobs)
	for job, times := range runs.byJob() {
		assert.Len(t, times, 1, "runs of job %s", job)
	}
}
