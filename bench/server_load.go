package main

import (
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/poolgen/poolgen/examples/server/jobs"
)

const (
	// jobTime is spent waiting, so the server's capacity is set by its workers and not by the machine.
	jobTime = 5 * time.Millisecond
	// quietLevel is the part of the server's capacity that the quiet tenant asks for, whatever the noisy one does.
	quietLevel = 0.1

	noisyTenant, quietTenant = "noisy", "quiet"
)

// arrival is one request of a load.
type arrival struct {
	after  time.Duration // from the start of the load
	tenant string
}

// serverLoad is open-loop: each request is sent when it is due, whatever became of the others.
type serverLoad struct {
	// The warm-up opens connections and fills the queue, and is not counted.
	// Without it, a longer queue would pass for more throughput.
	warmUp, counted []arrival
	deadline        time.Duration
}

// newServerLoad draws random arrivals at level times the server's capacity. The seed is fixed, so that runs can be compared.
func newServerLoad(level float64, warmUp, length, deadline time.Duration) serverLoad {
	workers, _ := serverSizes()
	gap := float64(jobTime) / float64(workers) / level
	random := rand.New(rand.NewPCG(1, 2))
	var after time.Duration
	draw := func(length time.Duration) []arrival {
		arrivals := make([]arrival, int(float64(length)/gap))
		for i := range arrivals {
			after += time.Duration(gap * random.ExpFloat64())
			arrivals[i] = arrival{after, noisyTenant}
			if random.Float64() < quietLevel/level {
				arrivals[i].tenant = quietTenant
			}
		}
		return arrivals
	}
	return serverLoad{draw(warmUp), draw(length), deadline}
}

// run returns the answers to the counted requests, and the CPU time of the server and its clients while those were being sent.
func (l serverLoad) run(c serverContender, work jobs.Func) (answers []answer, cpu time.Duration) {
	handler, drain := c.start(work, l.deadline)
	defer drain()
	// This server's Close waits for its handlers, so none can outlive the pool.
	server := &httptest.Server{Listener: must(net.Listen("tcp", "127.0.0.1:0")), Config: &http.Server{Handler: handler}}
	server.Start()
	defer server.Close()
	// Every connection is kept, so that the load is of requests and not of dialing.
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: len(l.warmUp) + len(l.counted)}}
	defer client.CloseIdleConnections()

	var requests sync.WaitGroup
	start := time.Now()
	send := func(arrivals []arrival) []answer {
		answers := make([]answer, len(arrivals))
		for i, a := range arrivals {
			due := start.Add(a.after)
			time.Sleep(time.Until(due))
			requests.Go(func() { answers[i] = postJob(client, server.URL, a.tenant, due, l.deadline) })
		}
		return answers
	}
	send(l.warmUp)
	before := cpuTime()
	answers = send(l.counted)
	cpu = cpuTime() - before
	requests.Wait()
	return answers, cpu
}
