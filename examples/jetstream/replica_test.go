package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	jobs    = 200
	ackWait = 2 * time.Second
)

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
	s, err := startServer(t.TempDir())
	require.NoError(t, err)
	defer s.WaitForShutdown()
	defer s.Shutdown()
	js, consumer, err := connect(t.Context(), s.ClientURL(), ackWait)
	require.NoError(t, err)
	defer js.Conn().Close()
	require.NoError(t, publish(t.Context(), js, jobs))

	// One replica is drained with every worker busy and more messages waiting.
	ctx, drain := context.WithCancel(t.Context())
	givenBack, err := stuck(drain).run(ctx, consumer, 0)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, givenBack, batch-4)
	assert.LessOrEqual(t, givenBack, 8+batch, "it pulled more than its pool and one batch hold")

	// Another is killed in mid-run.
	doomed := exec.CommandContext(t.Context(), os.Args[0])
	doomed.Env = append(os.Environ(), "DOOMED_REPLICA="+s.ClientURL())
	output, err := doomed.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, doomed.Start())
	require.True(t, bufio.NewScanner(output).Scan())
	require.NoError(t, doomed.Process.Kill())
	require.Error(t, doomed.Wait())

	// The third does every job.
	ctx, stop := context.WithCancel(t.Context())
	finished, ended := make(chan string, 10*jobs), make(chan error)
	go func() {
		survivor := &replica{work: func(_ context.Context, data []byte) error { finished <- string(data); return nil }}
		_, err := survivor.run(ctx, consumer, time.Minute)
		ended <- err
	}()
	for done, timeout := map[string]bool{}, time.After(time.Minute); len(done) < jobs; {
		select {
		case id := <-finished:
			done[id] = true
		case <-timeout:
			t.Fatalf("%d of %d messages were lost", jobs-len(done), jobs)
		}
	}
	stop()
	require.NoError(t, <-ended)
}
